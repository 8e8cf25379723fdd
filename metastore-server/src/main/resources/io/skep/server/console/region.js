import { h, setChildren } from './dom.js';
import { failureState, loadingState } from './states.js';

// An answer that comes sooner replaces the old content with nothing shown in between.
const PATIENCE_MS = 300;

/** A part of the page that loads its content. Only the latest load is ever shown. */
export class Region {
  element = h('div', { class: 'region' });
  #loading = new AbortController();
  #outer;

  /** @param {AbortSignal} [outer] ends this region's loads, when the part around it is replaced */
  constructor(outer) {
    this.#outer = outer;
  }

  /** Shows what `load(signal)` gives, then calls `onShown`; or shows its failure. Never throws. */
  async show(load, onShown) {
    this.#loading.abort();
    this.#loading = new AbortController();
    const signal = AbortSignal.any([this.#loading.signal, this.#outer].filter(Boolean));
    // A control that is drawn again, such as a pager's link, gets the focus back.
    const focused = this.element.contains(document.activeElement) && document.activeElement;
    const timer = setTimeout(() => signal.aborted || setChildren(this.element, loadingState()),
      PATIENCE_MS);
    this.element.ariaBusy = 'true';
    let content;
    let failed = false;
    try {
      content = await load(signal);
    } catch (error) {
      failed = true;
      content = failureState(error, () => this.show(load, onShown));
    }
    clearTimeout(timer);
    if (signal.aborted) {
      return;
    }
    setChildren(this.element, content);
    this.element.ariaBusy = null;
    if (focused?.dataset?.role && document.activeElement === document.body) {
      this.element.querySelector(`[data-role="${focused.dataset.role}"]`)?.focus({ preventScroll: true });
    }
    if (!failed) {
      onShown?.();
    }
  }
}

import { h } from './dom.js';
import { icon } from './icons.js';

const STEP = 1.25;
const LARGEST = 2;
// A drawing opens no smaller than this, since its text would be unreadable.
const LEGIBLE = 0.8;

/**
 * Puts an SVG drawing in a viewport that scrolls, pans by dragging and zooms by buttons or the
 * + and - keys. If the drawing does not fit, it opens on the point `start`.
 */
export function zoomable(drawing, { width, height }, start) {
  const viewport = h('div', { class: 'viewport', tabindex: -1, onkeydown: handleKey, onpointerdown: pan }, drawing);
  let scale = 1;

  function resize(wanted) {
    scale = Math.min(Math.max(wanted, Math.min(fitting(), LEGIBLE)), LARGEST);
    drawing.setAttribute('width', Math.floor(width * scale));
    drawing.setAttribute('height', Math.floor(height * scale));
  }

  function fitting() {
    return Math.min(viewport.offsetWidth / width, viewport.offsetHeight / height, 1);
  }

  function centreOn({ x, y }) {
    viewport.scrollTo(x * scale - viewport.clientWidth / 2, y * scale - viewport.clientHeight / 2);
  }

  function zoom(factor) {
    const x = (viewport.scrollLeft + viewport.clientWidth / 2) / scale;
    const y = (viewport.scrollTop + viewport.clientHeight / 2) / scale;
    resize(scale * factor);
    centreOn({ x, y });
  }

  function handleKey({ key, ctrlKey, metaKey }) {
    const factor = { '+': STEP, '=': STEP, '-': 1 / STEP }[key];
    if (factor && !ctrlKey && !metaKey) {
      zoom(factor);
    }
  }

  function pan(down) {
    const onScrollbar = down.offsetX >= viewport.clientWidth || down.offsetY >= viewport.clientHeight;
    if (down.pointerType === 'mouse' && !down.target.closest('a') && !(down.target === viewport && onScrollbar)) {
      const x = viewport.scrollLeft + down.clientX;
      const y = viewport.scrollTop + down.clientY;
      viewport.setPointerCapture(down.pointerId);
      viewport.onpointermove = (move) => viewport.scrollTo(x - move.clientX, y - move.clientY);
      viewport.onlostpointercapture = () => (viewport.onpointermove = null);
    }
  }

  // The viewport has no size until it is on the page.
  const placed = new ResizeObserver(() => {
    if (viewport.offsetWidth > 0) {
      placed.disconnect();
      resize(Math.max(fitting(), LEGIBLE));
      centreOn(start);
    }
  });
  placed.observe(viewport);
  drawing.setAttribute('viewBox', `0 0 ${width} ${height}`);

  const button = (label, content, onclick) =>
    h('button', { type: 'button', class: 'button', 'aria-label': label, title: label, onclick }, content);
  return {
    viewport,
    controls: h('div', { class: 'actions' },
      button('Zoom out', icon('minus'), () => zoom(1 / STEP)),
      button('Zoom in', icon('plus'), () => zoom(STEP)),
      button('Fit to the window', 'Fit', () => resize(fitting()))),
  };
}

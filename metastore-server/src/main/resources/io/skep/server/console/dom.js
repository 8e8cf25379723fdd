// Every element is made here. A string child always becomes a text node, never markup.

/** An HTML element. Attributes named on… are listeners; null and false are left out anywhere. */
export function h(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

export function setChildren(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isPresent));
}

/** Says something to a screen reader. */
export function announce(text) {
  document.getElementById('announcer').textContent = text;
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) {
      element.addEventListener(name.slice(2), value);
    } else if (isPresent(value)) {
      element.setAttribute(name, value === true ? '' : value);
    }
  }
  setChildren(element, children);
  return element;
}

function isPresent(value) {
  return value !== null && value !== undefined && value !== false;
}

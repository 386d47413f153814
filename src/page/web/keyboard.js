// A list of controls, however long, is one Tab stop. The arrow keys move within it.

/** @type {Record<string, number[] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {HTMLElement} list @returns {HTMLElement[]} */
const controlsIn = (list) => Array.from(list.querySelectorAll('a, button, summary, input'));
/** @param {HTMLElement} control */
const isFolded = (control) => control.matches('details:not([open]) > div *');

/** The stop is the control in focus, or else the chosen one. @param {HTMLElement} list */
function placeTabStop(list) {
  const controls = controlsIn(list);
  const showing = controls.filter((control) => !isFolded(control));
  const stop =
    showing.find((control) => control === document.activeElement) ??
    showing.find((control) => control.closest('[aria-current="true"]')) ??
    showing[0];
  for (const control of controls) control.tabIndex = control === stop ? 0 : -1;
  // Without a control, the list itself must take the keys that scroll it.
  list.tabIndex = stop || !list.classList.contains('scroll') ? -1 : 0;
}

/**
 * @template {HTMLElement} Kind
 * @param {Kind} list
 */
function roving(list) {
  list.addEventListener('keydown', (event) => {
    const controls = controlsIn(list).filter((control) => !isFolded(control));
    const at = controls.indexOf(/** @type {HTMLElement} */ (event.target));
    const [across, down] = ARROWS[event.key] ?? [0, 0];
    const to = event.key === 'Home' ? 0 : event.key === 'End' ? controls.length - 1 : at + across + down;
    if (at < 0 || to === at || event.defaultPrevented || event.altKey) return;
    event.preventDefault();
    controls[to]?.focus();
  });
  list.addEventListener('focusin', () => placeTabStop(list));
  new MutationObserver(() => placeTabStop(list)).observe(list, {
    subtree: true,
    childList: true,
    attributeFilter: ['open', 'aria-current'],
  });
  placeTabStop(list);
  return list;
}

/** Replaces what a pane holds, and keeps the keyboard in it. @param {HTMLElement} pane @param {(Child | Child[])[]} children */
function refill(pane, ...children) {
  const at = controlsIn(pane).indexOf(/** @type {HTMLElement} */ (document.activeElement));
  fill(pane, ...children);
  if (at >= 0) controlsIn(pane)[at]?.focus({ preventScroll: true });
}

/** Scrolls the box alone, and not the page. @param {HTMLElement} box @param {Element | null | undefined} element */
function bringIntoBox(box, element) {
  if (!element) return;
  const [outer, inner] = [box.getBoundingClientRect(), element.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) box.scrollTop += inner.top - outer.top - outer.height / 2;
}

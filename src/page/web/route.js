// What is being looked at. It lives in the URL, so that reloading, Back and a link all lead to the same view.

/**
 * What is absent has its default. The thread is device.SM.warp.lane, and the watches are one to a line.
 * @typedef {{core?: string, tab?: string, thread?: string, frame?: string, watch?: string}} Route
 */

/** @returns {Route} */
const readRoute = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** @param {Route} route */
const hashOf = (route) => `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value !== undefined))}`;

const router = {
  route: readRoute(),
  show() {},

  /** A step of an arrow key replaces the latest entry of the history. @param {Route} change */
  go(change, isStep = false) {
    const before = hashOf(this.route);
    this.route = { ...this.route, ...change };
    const hash = hashOf(this.route);
    try {
      if (hash !== before) history[isStep ? 'replaceState' : 'pushState'](null, '', hash);
    } catch {
      // A browser may refuse, in a sandbox or after many changes. The view must still follow.
    }
    this.show();
  },

  /** @param {() => void} show */
  start(show) {
    this.show = show;
    addEventListener('hashchange', () => {
      this.route = readRoute();
      show();
    });
    show();
  },
};

/** A real link, which can also be copied or opened beside. @param {Child | Child[]} label @param {Route} change @param {() => void} follow */
function routeLink(label, change, follow) {
  /** @param {MouseEvent} event */
  function onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    follow();
  }
  return make('a', { href: hashOf(change), onclick }, label);
}

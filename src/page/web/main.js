// Puts the views together, and shows what the route names.

/** @param {Core} core */
function threadsView(core) {
  const panes = [core.focus && mapView(core), core.focus && threadView(core), exitedFaultsView(core)];
  if (!core.focus) panes.push(remark('This core has no live thread to show.'));
  return make('div', { class: 'split' }, make('div', {}, panes), explorerView(core));
}

/** @type {[string, (core: Core) => Child][]} */
const VIEWS = [
  ['Threads', threadsView],
  ['Watch', (core) => (core.focus ? watchView(core) : remark('This core has no live thread to watch a value in.'))],
  ['Memory', (core) => make('div', {}, addressView(core), bufferViews(core))],
  ['Statistics', statisticsView],
  ['Calls', callsView],
];

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** Returns what shows a route in it. @param {number} number @param {string} name */
function openCore(number, name) {
  const core = new Core(number);
  const selectors = core.focus && selectorsView(core);
  const names = VIEWS.map(([title]) => title.toLowerCase());
  const views = tabs(
    VIEWS.map(([title, view]) => [title, () => view(core)]),
    (index) => router.go({ tab: names[index] }),
    selectors,
  );
  views.element.id = 'views';
  fill(part('core'), verdictView(core, name || core.about.name), coverageView(core), views.element);
  if (!name) document.title = core.verdict.summary.slice(0, 200);
  return (/** @type {Route} */ route) => {
    const tab = Math.max(names.indexOf(route.tab ?? ''), 0);
    core.aim(route);
    selectors?.toggleAttribute('hidden', tab > 1);
    views.show(tab);
    core.refresh();
  };
}

function showPage() {
  addEventListener('error', (event) =>
    fill(part('failure'), `Part of this page could not be drawn: ${event.message}`).removeAttribute('hidden'),
  );
  /** @type {Json | null} */
  const triage = readDocument(0, 'triage');
  const folder = triage && new Folder(triage);
  if (folder) {
    document.title = folder.triage.summary;
    fill(part('triage'), triageView(folder));
  }
  /** @type {{number: number, show: (route: Route) => void} | undefined} */
  let shown;
  router.start(() => {
    const number = folder ? [Number(router.route.core), ...folder.members.keys()].find(hasCore) : 0;
    if (number === undefined) return;
    if (number !== shown?.number) shown = { number, show: openCore(number, folder?.titleOf(number) ?? '') };
    for (const link of part('triage').querySelectorAll('[data-core]'))
      link.setAttribute('aria-current', String(link.getAttribute('data-core') === String(number)));
    shown.show(router.route);
  });
  matchMedia('(prefers-color-scheme: dark)').onchange = () => router.show();
}

showPage();

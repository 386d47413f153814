// Building the page. Strings only ever become text nodes, never markup.

/** @typedef {Node | string | number | null | undefined | false} Child */

/**
 * A property that begins with "on" is a listener; the rest are attributes.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | ((event: any) => void)>} properties
 * @param {(Child | Child[])[]} children
 */
function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (typeof value === 'function') element.addEventListener(name.slice(2), value);
    else if (value !== false || name.startsWith('aria-')) element.setAttribute(name, String(value));
  }
  // Or else Back would restore a choice that the route does not have.
  if (tag === 'select' || tag === 'input') element.setAttribute('autocomplete', 'off');
  return fill(element, ...children);
}

/**
 * @template {Element} Kind
 * @param {Kind} element
 * @param {(Child | Child[])[]} children
 */
function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat()) {
    if (child || child === 0) element.append(child instanceof Node ? child : String(child));
  }
  return element;
}

/** @param {string} title @param {string} id @param {(Child | Child[])[]} children */
function card(title, id, ...children) {
  return make('section', { class: 'card', id }, make('h2', {}, title), ...children);
}

/** Rows without a value are left out. @param {[string, Child | Child[]][]} rows */
function facts(rows) {
  const known = rows.filter(([, value]) => (Array.isArray(value) ? value.length : value || value === 0));
  return (
    known.length > 0 &&
    make(
      'dl',
      {},
      known.flatMap(([name, value]) => [make('dt', {}, name), make('dd', {}, value)]),
    )
  );
}

/** @param {(Child | Child[])[]} cells @param {string} style */
function row(cells, style = '') {
  return make(
    'tr',
    { class: style },
    cells.map((cell) => make('td', {}, cell)),
  );
}

/** @param {Child} content */
const wideRow = (content) => make('tr', {}, make('td', { colspan: 99 }, content));

/**
 * On a narrow screen each row of "records" becomes a list, under its headings. Other tables scroll.
 * @param {string[]} headings
 * @param {HTMLElement[]} rows
 * @param {'records' | 'numbers'} kind
 */
function table(headings, rows, kind = 'records') {
  const head = make(
    'tr',
    {},
    headings.map((heading) => make('th', { scope: 'col' }, heading)),
  );
  const element = make('table', { class: kind }, make('thead', {}, head), make('tbody', {}, rows));
  if (kind === 'records')
    headings.forEach((heading, i) => element.style.setProperty(`--heading-${i + 1}`, JSON.stringify(heading)));
  return roving(make('div', { class: 'scroll' }, element));
}

/**
 * The one way to cut a list: it ends in "and N more", which shows the next part.
 * @template Item
 * @param {Item[]} items
 * @param {number} most
 * @param {(item: Item, index: number) => HTMLElement} show
 * @param {(button: HTMLElement) => HTMLElement} wrap
 * @returns {HTMLElement[]}
 */
function limited(items, most, show, wrap = (button) => button, first = 0) {
  const end = items.length - first <= most + 1 ? items.length : first + most;
  const shown = items.slice(first, end).map((item, i) => show(item, first + i));
  if (end === items.length) return shown;
  function onclick() {
    const next = limited(items, Math.max(most, 200), show, wrap, end);
    more.replaceWith(...next);
    (controlsIn(next[0])[0] ?? next[0]).focus({ preventScroll: true });
  }
  const more = wrap(make('button', { class: 'link more', onclick }, `and ${grouped(items.length - end)} more`));
  return [...shown, more];
}

/** @param {string} label @param {(isOn: boolean) => void} change */
function toggleButton(label, change) {
  let isOn = false;
  function onclick() {
    button.setAttribute('aria-pressed', String((isOn = !isOn)));
    change(isOn);
  }
  const button = make('button', { 'aria-pressed': false, onclick }, label);
  return button;
}

/** Its contents are made when it is first opened. @param {Child | Child[]} label @param {() => Child | Child[]} contents */
function disclosure(label, contents) {
  const summary = make('summary', {}, label);
  const details = make('details', {}, summary);
  summary.addEventListener('click', () => details.append(make('div', {}, contents())), { once: true });
  return details;
}

/** @param {Child[]} lines */
const stacked = (lines) => lines.filter(Boolean).map((line) => make('div', {}, line));
/** @param {Child} text */
const code = (text) => (text ? make('code', {}, text) : null);
/** @param {string} text */
const remark = (text) => make('p', { class: 'faint' }, text);
/** @param {number} number */
const grouped = (number) => number.toLocaleString('en-US');
/** @param {number} number @param {string} noun */
const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? '' : 's'}`;
/** @param {number[]} index */
const xyz = (index) => `(${index.join(',')})`;

/** @param {number} bytes */
function sizeOf(bytes) {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 6);
  return power ? `${Number((bytes / 1024 ** power).toFixed(1))} ${' KMGTPE'[power]}iB` : counted(bytes, 'byte');
}

/**
 * @template Item, Key
 * @param {Item[]} items
 * @param {(item: Item) => Key} keyOf
 */
function groupBy(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** @param {string} name */
const themeColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** @param {HTMLCanvasElement} canvas @param {number} width @param {number} height */
function freshContext(canvas, width, height) {
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  canvas.style.width = `${width}px`;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

/** From dark violet to yellow, evenly in lightness. @param {number} fraction */
function heatColour(fraction) {
  const stops = [
    [62, 18, 96],
    [52, 96, 148],
    [30, 156, 140],
    [130, 206, 84],
    [250, 230, 44],
  ];
  const at = Math.min(Math.max(fraction || 0, 0), 1) * (stops.length - 1);
  const low = Math.min(Math.floor(at), stops.length - 2);
  return stops[low].map((part, i) => Math.round(part + (stops[low + 1][i] - part) * (at - low)));
}

/** The finite extremes, and where a value lies between them. @param {Iterable<number>} numbers */
function rangeOf(numbers) {
  let [low, high] = [Infinity, -Infinity];
  for (const number of numbers) {
    if (Number.isFinite(number)) [low, high] = [Math.min(low, number), Math.max(high, number)];
  }
  return { low, high, fraction: (/** @type {number} */ number) => (high > low ? (number - low) / (high - low) : 0.5) };
}

/**
 * Each panel is made when it is first shown.
 * @param {[string, () => Child][]} views
 * @param {(index: number) => void} choose which leads to a call of `show`
 * @param {Child} between what stands under the tabs
 */
function tabs(views, choose, between = null) {
  const panels = views.map(([name]) => make('div', { role: 'tabpanel', 'aria-label': name }));
  const buttons = views.map(([name], i) =>
    make(
      'button',
      {
        role: 'tab',
        onclick: () => choose(i),
        onkeydown(event) {
          const across = ARROWS[event.key]?.[0];
          if (!across || event.altKey) return;
          const next = (i + across + views.length) % views.length;
          choose(next);
          buttons[next].focus();
        },
      },
      name,
    ),
  );
  /** @param {number} index */
  function show(index) {
    buttons.forEach((button, i) => {
      button.setAttribute('aria-selected', String(i === index));
      button.tabIndex = i === index ? 0 : -1;
      panels[i].hidden = i !== index;
    });
    if (!panels[index].firstChild) fill(panels[index], views[index][1]());
  }
  return { show, element: make('div', {}, make('div', { role: 'tablist' }, buttons), between, panels) };
}

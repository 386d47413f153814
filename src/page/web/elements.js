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
  return make(
    'dl',
    {},
    known.flatMap(([name, value]) => [make('dt', {}, name), make('dd', {}, value)]),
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

/** @param {string[]} headings @param {HTMLElement[]} rows */
function table(headings, rows) {
  const head = make(
    'thead',
    {},
    make(
      'tr',
      {},
      headings.map((heading) => make('th', { scope: 'col' }, heading)),
    ),
  );
  return make('div', { class: 'scroll', tabindex: 0 }, make('table', {}, head, make('tbody', {}, rows)));
}

/** Its contents are made when it is first opened. @param {Child | Child[]} label @param {() => Child | Child[]} contents */
function disclosure(label, contents) {
  const details = make('details', {}, make('summary', {}, label));
  details.addEventListener('toggle', () => details.append(make('div', {}, contents())), { once: true });
  return details;
}

/** @param {Child | Child[]} label @param {() => void} onclick */
const link = (label, onclick) => make('button', { class: 'link', onclick }, label);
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

/** @type {Record<string, number[] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** From dark violet to yellow, evenly in lightness. @param {number} fraction */
function heatColour(fraction) {
  const stops = [
    [62, 18, 96],
    [52, 96, 148],
    [30, 156, 140],
    [130, 206, 84],
    [250, 230, 44],
  ];
  const at = Math.min(Math.max(fraction, 0), 1) * (stops.length - 1);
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
 * @param {Child} between what stands under the tabs
 * @param {(index: number) => void} onShow
 */
function tabs(views, between = null, onShow = () => {}) {
  const panels = views.map(([name]) => make('div', { role: 'tabpanel', 'aria-label': name }));
  const buttons = views.map(([name], i) =>
    make(
      'button',
      {
        role: 'tab',
        onclick: () => show(i),
        onkeydown(event) {
          const across = ARROWS[event.key]?.[0];
          if (across) show((i + across + views.length) % views.length, true);
        },
      },
      name,
    ),
  );
  /** @param {number} index */
  function show(index, takesFocus = false) {
    buttons.forEach((button, i) => {
      button.setAttribute('aria-selected', String(i === index));
      button.tabIndex = i === index ? 0 : -1;
      panels[i].hidden = i !== index;
    });
    if (!panels[index].firstChild) fill(panels[index], views[index][1]());
    if (takesFocus) buttons[index].focus();
    onShow(index);
  }
  show(0);
  return { show, element: make('div', {}, make('div', { role: 'tablist' }, buttons), between, panels) };
}

// The buffers that were named with --buffer, as numbers or as an image.

/** @param {Json} buffer @param {bigint} bits @returns {number | bigint} */
function decodeElement(buffer, bits) {
  const { exponent_bits: exponentBits, mantissa_bits: mantissaBits, specials } = buffer;
  if (!exponentBits) return buffer.signed ? BigInt.asIntN(8 * buffer.size, bits) : bits;
  const [unit, top] = [2 ** mantissaBits, 2 ** exponentBits - 1];
  const mantissa = Number(BigInt.asUintN(mantissaBits, bits));
  const exponent = Number(BigInt.asUintN(exponentBits, bits >> BigInt(mantissaBits)));
  const sign = (bits >> BigInt(mantissaBits + exponentBits)) & 1n ? -1 : 1;
  if (exponent === top && specials === 'ieee') return mantissa ? NaN : sign * Infinity;
  if (exponent === top && specials === 'nan' && mantissa === unit - 1) return NaN;
  return sign * ((exponent ? 1 : 0) + mantissa / unit) * 2 ** (Math.max(exponent, 1) - (top >> 1));
}

/** Elements that were not dumped are undefined. @param {Json} buffer */
function decodeBuffer(buffer) {
  /** @type {(number | bigint | undefined)[]} */
  const values = new Array(buffer.count).fill(undefined);
  for (const { first, bytes } of buffer.stretches) {
    for (let at = 0, i = first; at < bytes.length; at += 2 * buffer.size, i++) {
      let digits = '';
      for (let byte = 0; byte < buffer.size; byte++) digits = bytes.substr(at + 2 * byte, 2) + digits;
      values[i] = decodeElement(buffer, BigInt(`0x${digits}`));
    }
  }
  return values;
}

/** As the command words it: 8-bit floats exactly, and others with no rounding before the point. @param {Json} buffer @param {number | bigint | undefined} value */
function elementText(buffer, value) {
  if (value === undefined) return '<not dumped>';
  if (typeof value !== 'number' || buffer.size === 1) return String(value);
  const digits = 2 + Math.floor((buffer.mantissa_bits + 1) * Math.log10(2));
  const wholeDigits = Math.abs(value) < 1e9 ? Math.abs(value).toFixed().length : 0;
  return String(Number(value.toPrecision(Math.max(digits, wholeDigits))));
}

/** @typedef {{width: number, channel: string, isInverted: boolean, isGray: boolean}} Look */

/** One channel is a heat map, and three are colours. @param {Json} buffer @param {ReturnType<typeof decodeBuffer>} values @param {Look} look */
function paintBuffer(buffer, values, look) {
  const pixels = Math.ceil(buffer.count / buffer.channels);
  const image = new ImageData(look.width, Math.ceil(pixels / look.width));
  const used = look.channel === 'all' ? [0, 1, 2].slice(0, buffer.channels) : [Number(look.channel)];
  const numbers = Float64Array.from(values, Number);
  const isBytes = buffer.size === 1 && !buffer.exponent_bits && !buffer.signed;
  const { fraction } = rangeOf(isBytes ? [0, 255] : numbers.filter((_, i) => used.includes(i % buffer.channels)));
  for (let pixel = 0; pixel < pixels; pixel++) {
    const parts = used.map((channel) => numbers[pixel * buffer.channels + channel]);
    const levels = parts.map((part) => (look.isInverted ? 1 - fraction(part) : fraction(part)));
    const gray = (255 * levels.reduce((sum, level) => sum + level)) / levels.length;
    const colour = look.isGray
      ? [gray, gray, gray]
      : used.length === 1
        ? heatColour(levels[0])
        : [0, 1, 2].map((i) => 255 * (levels[i] ?? 0));
    if (values[pixel * buffer.channels + used[0]] !== undefined)
      image.data.set([...(parts.every(Number.isFinite) ? colour : [255, 0, 200]), 255], 4 * pixel);
  }
  const canvas = make('canvas', { width: image.width, height: image.height });
  canvas.getContext('2d')?.putImageData(image, 0, 0);
  return canvas;
}

/** @param {Json} buffer @param {ReturnType<typeof decodeBuffer>} values */
function imageView(buffer, values) {
  const [width, height] = [760, 420];
  /** @type {Look} */
  const look = {
    width: buffer.width || 2 ** Math.ceil(Math.log2(buffer.count) / 2),
    channel: 'all',
    isInverted: false,
    isGray: false,
  };
  let picture = paintBuffer(buffer, values, look);
  const view = { zoom: 1, turns: 0, x: 0, y: 0, dragged: 0, pixel: -1 };
  const readout = make('p', { class: 'mono readout', 'aria-live': 'polite' });
  const chosen = () => [view.pixel % look.width, Math.floor(view.pixel / look.width)];
  const canvas = make('canvas', {
    class: 'viewport',
    tabindex: 0,
    role: 'application',
    'aria-label': `${buffer.name} as an image`,
  });
  const matrix = () =>
    new DOMMatrix()
      .translate(width / 2 + view.x, height / 2 + view.y)
      .rotate(90 * view.turns)
      .scale(view.zoom * 0.95 * Math.min(width / picture.width, height / picture.height))
      .translate(-picture.width / 2, -picture.height / 2);

  /** @param {Partial<typeof view>} change */
  function draw(change = {}) {
    Object.assign(view, change);
    const context = freshContext(canvas, width, height);
    const placing = matrix();
    context.setTransform(context.getTransform().multiply(placing));
    context.imageSmoothingEnabled = false;
    context.drawImage(picture, 0, 0);
    context.lineWidth = 2 / Math.hypot(placing.a, placing.b);
    context.strokeStyle = FAULT_COLOUR;
    const [x, y] = chosen();
    if (view.pixel >= 0) context.strokeRect(x, y, 1, 1);
    const first = view.pixel * buffer.channels;
    const parts = values.slice(first, first + buffer.channels).map((value) => elementText(buffer, value));
    const words =
      view.pixel < 0
        ? 'Click a pixel, or use the arrow keys; drag, or hold Shift, to pan.'
        : `x ${x}, y ${y}, element ${first}: ${parts.join(', ')}`;
    if (readout.textContent !== words) fill(readout, words);
  }

  /** @param {Partial<Look>} change */
  function repaint(change) {
    picture = paintBuffer(buffer, values, Object.assign(look, change));
    draw();
  }

  /** Outside the picture, the choice is `otherwise`. @param {number} x @param {number} y @param {number} otherwise */
  function pick(x, y, otherwise) {
    const pixel = y * look.width + x;
    draw({ pixel: x < 0 || y < 0 || x >= look.width || pixel * buffer.channels >= buffer.count ? otherwise : pixel });
  }

  /** @param {number} factor */
  const zoom = (factor) => draw({ zoom: view.zoom * factor, x: view.x * factor, y: view.y * factor });
  const scale = () => width / canvas.clientWidth;
  canvas.onpointerdown = () => {
    view.dragged = 0;
  };
  canvas.onpointermove = (event) => {
    if (event.buttons)
      draw({
        x: view.x + event.movementX * scale(),
        y: view.y + event.movementY * scale(),
        dragged: view.dragged + Math.hypot(event.movementX, event.movementY),
      });
  };
  canvas.onclick = (event) => {
    const point = matrix()
      .inverse()
      .transformPoint({ x: event.offsetX * scale(), y: event.offsetY * scale() });
    if (view.dragged < 4) pick(Math.floor(point.x), Math.floor(point.y), -1);
  };
  canvas.addEventListener(
    'wheel',
    (event) => {
      event.preventDefault();
      zoom(event.deltaY < 0 ? 1.25 : 0.8);
    },
    { passive: false },
  );
  canvas.onkeydown = (event) => {
    const arrow = ARROWS[event.key];
    if (!arrow) return;
    event.preventDefault();
    const step = new DOMMatrix().rotate(-90 * view.turns).transformPoint({ x: arrow[0], y: arrow[1] });
    if (event.shiftKey) draw({ x: view.x - 40 * arrow[0], y: view.y - 40 * arrow[1] });
    else if (view.pixel < 0) pick(0, 0, -1);
    else pick(chosen()[0] + Math.round(step.x), chosen()[1] + Math.round(step.y), view.pixel);
  };
  /** @param {string} label @param {() => void} onclick */
  const button = (label, onclick) => make('button', { onclick }, label);
  /** @param {string} label @param {'isInverted' | 'isGray'} name */
  const toggle = (label, name) =>
    make('label', {}, make('input', { type: 'checkbox', onchange: () => repaint({ [name]: !look[name] }) }), label);
  const channels = make(
    'select',
    { disabled: buffer.channels === 1, onchange: () => repaint({ channel: channels.value }) },
    ['all', 0, 1, 2, 3].slice(0, buffer.channels + 1).map((name) => make('option', {}, name)),
  );
  const columns = make('input', {
    type: 'number',
    min: 1,
    value: look.width,
    onchange() {
      repaint({ width: Math.min(Math.max(Math.floor(Number(columns.value)), Math.ceil(buffer.count / 16384)), 16384) });
      columns.value = String(look.width);
    },
  });
  draw();
  return make(
    'div',
    {},
    make(
      'div',
      { class: 'bar' },
      make(
        'span',
        { class: 'bar tight' },
        button('Zoom in', () => zoom(2)),
        button('Zoom out', () => zoom(0.5)),
        button('Rotate', () => draw({ turns: view.turns + 1 })),
        button('Reset', () => draw({ zoom: 1, turns: 0, x: 0, y: 0 })),
      ),
      make('label', {}, 'Channel ', channels),
      make('label', {}, 'Width ', columns),
      toggle('Invert', 'isInverted'),
      toggle('Grayscale', 'isGray'),
    ),
    canvas,
    readout,
    remark('NaN and infinity are magenta. What was not dumped is left blank.'),
  );
}

/** By the array's own dimensions, if it has several. @param {Json} buffer @param {number} element */
function indexText(buffer, element) {
  /** @type {number[]} */
  const shape = buffer.shape ?? [];
  /** @param {number} axis */
  const stride = (axis) => shape.slice(axis + 1).reduce((product, extent) => product * extent, 1);
  return shape.length > 1
    ? `[${shape.map((extent, axis) => Math.floor(element / stride(axis)) % extent).join(', ')}]`
    : element;
}

/** @param {Json} buffer @param {ReturnType<typeof decodeBuffer>} values */
function numbersView(buffer, values) {
  const rowLength = buffer.shape?.length > 1 ? buffer.shape.at(-1) : buffer.width * buffer.channels;
  const columns = rowLength > 0 && rowLength <= 64 ? rowLength : 8;
  const pageSize = columns * Math.floor(1024 / columns);
  const rows = make('div');
  const start = make('input', {
    type: 'number',
    min: 0,
    max: buffer.count - 1,
    step: pageSize,
    value: 0,
    onchange: show,
  });
  function show() {
    const first = Math.min(Math.max(Math.floor(Number(start.value)), 0), buffer.count - 1);
    const starts = Array.from(
      { length: Math.ceil(Math.min(buffer.count - first, pageSize) / columns) },
      (_, i) => first + i * columns,
    );
    fill(
      rows,
      table(
        ['Element', ...Array.from({ length: columns }, (_, i) => `+${i}`)],
        starts.map((at) =>
          row([
            indexText(buffer, at),
            ...values.slice(at, at + columns).map((value) => code(elementText(buffer, value))),
          ]),
        ),
        'numbers',
      ),
    );
  }
  show();
  return make(
    'div',
    {},
    buffer.count > pageSize && make('label', {}, `${grouped(pageSize)} elements from `, start),
    rows,
  );
}

/** @param {Core} core */
function bufferViews(core) {
  /** @type {Json[]} */
  const buffers = core.read('buffers').buffers;
  if (!buffers.length)
    return [
      card(
        'Buffers',
        'buffers',
        remark("None was asked for. report --buffer 'image,float,640x480' adds one, as numbers and as an image."),
      ),
    ];
  return buffers.map((buffer, i) => {
    if (buffer.problem)
      return card('Buffer', `buffer-${i}`, code(buffer.name), make('p', { class: 'alarm' }, buffer.problem));
    const values = decodeBuffer(buffer);
    /** @type {[string, () => Child][]} */
    const views = [
      ['Numbers', () => numbersView(buffer, values)],
      ['Image', () => imageView(buffer, values)],
    ];
    const faces = tabs(buffer.width ? views.reverse() : views, (index) => faces.show(index));
    faces.show(0);
    return card(
      'Buffer',
      `buffer-${i}`,
      make(
        'p',
        {},
        code(buffer.name),
        `: ${counted(buffer.count, 'element')} of ${buffer.type ?? 'one byte'} at ${buffer.space} ${buffer.address}`,
        buffer.shape?.length > 1 && `, as ${buffer.shape.join(' × ')}`,
      ),
      faces.element,
    );
  });
}

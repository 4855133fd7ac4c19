// Maps in which a reader picks a cell with the pointer, the arrow keys, or by typing its values.
// Without scripts they stay hidden, and the picture above them stands alone. The data come from maps.py.
// Plotly only draws. The frame `.cells` lies over its axes, takes the pointer and holds the cross.

const MARGIN = { l: 62, r: 72, t: 10, b: 55 }; // pixels round the axes
const ROUNDING = 1e-3; // relative; a value that is typed as the readout shows it is still on the map
const shown = (value) => (Number.isNaN(value) ? "undefined" : String(Number(value.toPrecision(4))));
const clamped = (index, axis) => Math.min(Math.max(index, 0), axis.values.length - 1);
const between = (edges, wanted) => edges.findLastIndex((edge) => edge <= wanted);

function setUp(picker) {
  const data = JSON.parse(picker.querySelector("script").textContent);
  const axes = [data.x, data.y];
  const [inputs, plots, frames, crosses, outputs, [message]] = ["input", ".plot", ".cells", ".cross", "output", ".message"]
    .map((part) => [...picker.querySelectorAll(part)]);
  const numbers = data.numbers.map(({ name, values }) => ({ name, values: new Float32Array(bytes(values).buffer) }));
  const [status, grey] = [bytes(data.status), bytes(data.grey)];
  const cell = (panel, i, j) => (panel * data.y.values.length + j) * data.x.values.length + i;
  let picked = axes.map((axis) => Math.floor(axis.values.length / 2));
  let pinned = false;

  function draw(plot, panel) {
    const layer = (value) => ({
      type: "heatmap", x: data.x.edge_positions, y: data.y.edge_positions,
      z: data.y.values.map((_, j) => data.x.values.map((_, i) => value(cell(panel, i, j)))),
    });
    const fill = (colour, covers) => ({
      ...layer((at) => (covers(at) ? 0 : null)), colorscale: [[0, colour], [1, colour]], showscale: false,
    });
    const { name, values } = numbers[0];
    const colours = {
      ...layer((at) => (grey[at] ? null : values[at])), zmin: data.limits[0], zmax: data.limits[1],
      colorscale: data.colours.flatMap((colour, i, all) => [[i / all.length, colour], [(i + 1) / all.length, colour]]),
      colorbar: { thickness: 10, xpad: 2, ypad: 0, title: { text: name, side: "right" } },
    };
    const fills = [fill(data.fills.undefined, (at) => Number.isNaN(values[at])), fill(data.fills.grey, (at) => grey[at])];
    const asText = (line) => line.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    const scale = (axis) => ({
      title: { text: axis.title_lines.map(asText).join("<br>"), standoff: 4 }, range: [0, 1], showgrid: false, zeroline: false,
      ticks: "outside", tickvals: axis.tick_positions, ticktext: axis.ticks,
    });
    const layout = { xaxis: scale(data.x), yaxis: scale(data.y), margin: { ...MARGIN, autoexpand: false }, font: { size: 11 } };
    Plotly.newPlot(plot, [colours, ...fills], layout, { staticPlot: true, responsive: true });
  }

  // The readouts, the crosses and the fields always show the same cell. A field keeps what is being typed.
  function pick(indices, typedInto = null, problem = "") {
    picked = indices;
    const values = axes.map((axis, a) => shown(axis.values[picked[a]]));
    inputs.forEach((input, a) => {
      if (input !== typedInto) input.value = values[a];
      input.setAttribute("aria-invalid", input === typedInto && problem !== "");
    });
    outputs.forEach((output, panel) => {
      const at = cell(panel, ...picked);
      const place = axes.map((axis, a) => `${axis.name} = ${values[a]}`);
      const results = numbers.map(({ name, values }) => `${name} = ${shown(values[at])}`);
      output.textContent = `${place.join(", ")}: ${[...results, data.words[status[at]]].join(", ")}`;
    });
    const [x, y] = axes.map((axis, a) => axis.positions[picked[a]]);
    crosses.forEach((cross) => Object.assign(cross.style, { left: `${100 * x}%`, top: `${100 * (1 - y)}%` }));
    picker.classList.toggle("pinned", pinned);
    message.classList.toggle("problem", problem !== "");
    message.textContent = problem || (pinned ? "This cell is pinned. To release it, click or tap it again, or press Escape." : "");
  }

  function listen(frame) {
    function under(event) {
      const box = frame.getBoundingClientRect();
      const shares = [(event.clientX - box.left) / box.width, (box.bottom - event.clientY) / box.height];
      return axes.map((axis, a) => clamped(between(axis.edge_positions, shares[a]), axis));
    }
    frame.style.inset = `${MARGIN.t}px ${MARGIN.r}px ${MARGIN.b}px ${MARGIN.l}px`;
    frame.addEventListener("pointermove", (event) => {
      if (!pinned && event.pointerType !== "touch") pick(under(event)); // a finger that moves is scrolling
    });
    frame.addEventListener("click", (event) => {
      pinned = !(pinned && String(under(event)) === String(picked));
      pick(under(event));
    });
    frame.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] }[event.key];
      if (!step) return;
      event.preventDefault();
      pick(picked.map((index, a) => clamped(index + step[a], axes[a])));
    });
  }

  function read(input, a) {
    const [axis, text] = [axes[a], input.value.trim()];
    const wanted = Number(text.replace(",", ".").replace("−", "-"));
    const [low, high] = [axis.values[0], axis.values.at(-1)];
    const range = `${axis.name} runs from ${shown(low)} to ${shown(high)}`;
    if (!text) return pick(picked, input);
    if (Number.isNaN(wanted)) return pick(picked, input, `“${text}” is not a number. On this map ${range}.`);
    const outside = wanted < low - ROUNDING * Math.abs(low) || wanted > high + ROUNDING * Math.abs(high);
    const problem = outside ? `${text} is off the map, where ${range}. The nearest cell is shown.` : "";
    return pick(picked.map((index, b) => (b === a ? clamped(between(axis.edges, wanted), axis) : index)), input, problem);
  }

  picker.hidden = false;
  plots.forEach(draw);
  frames.forEach(listen);
  inputs.forEach((input, a) => input.addEventListener("input", () => read(input, a)));
  picker.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    pinned = false;
    pick(picked);
  });
  pick(picked);
}

unpacked(document.getElementById("plotly").textContent).text().then((text) => {
  document.head.append(Object.assign(document.createElement("script"), { text }));
  document.querySelectorAll(".picker").forEach(setUp);
});

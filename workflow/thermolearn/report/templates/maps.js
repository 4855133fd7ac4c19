// Maps in which a reader picks a cell with the pointer, the arrow keys, or by typing its values.
// Without scripts they stay hidden, and the picture above them stands alone. The data come from maps.py.

const bytes = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
const shown = (value) => (Number.isNaN(value) ? "undefined" : String(Number(value.toPrecision(4))));

function nearest(axis, wanted) {
  const scaled = axis.log ? (value) => Math.log(Math.max(value, Number.MIN_VALUE)) : Number;
  const distances = axis.values.map((value) => Math.abs(scaled(value) - scaled(wanted)));
  return distances.reduce((best, distance, i) => (distance < distances[best] ? i : best), 0);
}

function setUp(picker) {
  const data = JSON.parse(picker.querySelector("script").textContent);
  const axes = [data.x, data.y];
  const [inputs, plots, outputs] = ["input", ".plot", "output"].map((part) => [...picker.querySelectorAll(part)]);
  const numbers = data.numbers.map(({ name, values }) => ({ name, values: new Float32Array(bytes(values).buffer) }));
  const [status, grey] = [bytes(data.status), bytes(data.grey)];
  const cell = (panel, i, j) => (panel * data.y.values.length + j) * data.x.values.length + i;
  let picked = axes.map((axis) => Math.floor(axis.values.length / 2));

  function draw(plot, panel) {
    const layer = (value) => ({
      type: "heatmap", x: data.x.values, y: data.y.values, hoverinfo: "none", hoverongaps: false,
      z: data.y.values.map((_, j) => data.x.values.map((_, i) => value(cell(panel, i, j)))),
    });
    const colours = {
      ...layer((at) => (grey[at] ? null : numbers[0].values[at])),
      colorscale: "Viridis", zmin: data.limits[0], zmax: data.limits[1],
      colorbar: { thickness: 10, title: { text: numbers[0].name, side: "right" } },
    };
    const greys = { ...layer((at) => (grey[at] ? 0 : null)), colorscale: [[0, "#d9d9d9"], [1, "#d9d9d9"]], showscale: false };
    const scale = (axis) => ({ title: { text: axis.title }, showgrid: false, ...(axis.log && { type: "log", dtick: 1 }) });
    const layout = { xaxis: scale(data.x), yaxis: scale(data.y), margin: { l: 55, r: 10, t: 10, b: 45 }, dragmode: false };
    Plotly.newPlot(plot, [colours, greys], layout, { displayModeBar: false, responsive: true });
    plot.on("plotly_hover", ({ points: [point] }) => pick([nearest(data.x, point.x), nearest(data.y, point.y)]));
    plot.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] }[event.key];
      if (!step) return;
      event.preventDefault();
      pick(picked.map((index, a) => Math.min(Math.max(index + step[a], 0), axes[a].values.length - 1)));
      mark();
    });
  }

  function pick(indices, typing = false) {
    picked = indices;
    const values = axes.map((axis, a) => shown(axis.values[picked[a]]));
    if (!typing) inputs.forEach((input, a) => { input.value = values[a]; });
    outputs.forEach((output, panel) => {
      const at = cell(panel, ...picked);
      const place = axes.map((axis, a) => `${axis.name} = ${values[a]}`);
      const results = numbers.map(({ name, values }) => `${name} = ${shown(values[at])}`);
      output.textContent = `${place.join(", ")}: ${[...results, data.words[status[at]]].join(", ")}`;
    });
  }

  function mark() {
    // Plotly places an annotation on a logarithmic axis by its logarithm.
    const [x, y] = axes.map((axis, a) => (axis.log ? Math.log10 : Number)(axis.values[picked[a]]));
    const cross = { x, y, text: "✕", showarrow: false, font: { color: "#e0301e", size: 16 } };
    plots.forEach((plot) => Plotly.relayout(plot, { annotations: [cross] }));
  }

  picker.hidden = false;
  plots.forEach(draw);
  pick(picked);
  inputs.forEach((input, a) => input.addEventListener("input", () => {
    const wanted = Number(input.value.replace(",", "."));
    if (!input.value.trim() || Number.isNaN(wanted)) return;
    pick(picked.map((index, b) => (b === a ? nearest(axes[a], wanted) : index)), true);
    mark();
  }));
}

document.querySelectorAll(".picker").forEach(setUp);

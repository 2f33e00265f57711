// Draws a Plotly figure in the page's theme. Streamlit calls this again whenever the figure or the theme changes.

const GRID = "rgba(128, 128, 128, 0.18)";
const NARROW_PIXELS = 520;
const LONG_TITLE = 40;
let loading;
let queue = Promise.resolve();

function loadPlotly(address) {
  loading ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: address, onload: resolve });
    script.onerror = () => {
      loading = undefined;
      reject(new Error(`Cannot load ${address}`));
    };
    document.head.append(script);
  }).then(rehearse);
  return loading;
}

// Plotly's first drawing is by far its slowest, so it is one that nobody waits for.
function rehearse() {
  const plot = document.createElement("div");
  Plotly.newPlot(plot, ["scatter", "bar"].map((type) => ({ type, y: [0, 1] }))).then(Plotly.purge);
}

function painted() {
  return new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
}

function template(element) {
  const style = getComputedStyle(element);
  const [color, background] = ["text", "background"].map((name) => style.getPropertyValue(`--st-${name}-color`));
  const axis = { gridcolor: GRID, tickfont: { size: 12 }, title: { standoff: 10, font: { size: 14 } } };
  return {
    layout: {
      font: { color, family: style.fontFamily },
      paper_bgcolor: background,
      plot_bgcolor: background,
      xaxis: { ...axis, showgrid: false },
      yaxis: { ...axis, ticklabelstandoff: 4 },
      legend: { font: { size: 13 } },
      // On a phone, a finger on a chart scrolls the page.
      dragmode: element.clientWidth < NARROW_PIXELS && matchMedia("(pointer: coarse)").matches ? false : "zoom",
      hoverlabel: { bgcolor: background, bordercolor: GRID, font: { color } },
    },
  };
}

// A figure that would be unreadable any narrower keeps its width, and scrolls.
function fitted(layout, room, background) {
  const width = Math.max(room, layout.meta?.least_pixels ?? 0);
  const title = layout.xaxis?.title;
  if (width < NARROW_PIXELS && title?.text?.length > LONG_TITLE) title.text = title.text.replace(/^(.{15,30}) /, "$1<br>");
  // A legend veils the lines that pass behind it.
  return { ...layout, width, legend: { ...layout.legend, bgcolor: `${background}b3` } };
}

function addPlot(parent) {
  const plot = parent.appendChild(document.createElement("div"));
  plot.className = "mcf-plot";
  plot.resizing = new ResizeObserver(() => {
    if (plot.layout && plot.clientWidth) draw(plot, plot.latest);
  });
  plot.resizing.observe(plot);
  return plot;
}

function draw(plot, { figure: wide, narrow, config, clickable }) {
  const figure = (plot.clientWidth < NARROW_PIXELS && narrow) || wide;
  const theme = template(plot);
  const wanted = JSON.stringify([figure, config, theme, plot.clientWidth]);
  if (plot.isConnected && wanted !== plot.drawn) {
    const { data, layout } = JSON.parse(figure);
    plot.drawn = wanted;
    const sized = fitted(layout, plot.clientWidth, theme.layout.paper_bgcolor);
    // Updated to another width, a legend can end up over the curves.
    const render = sized.width === plot.layout?.width ? Plotly.react : Plotly.newPlot;
    render(plot, data, { ...sized, template: theme }, config);
    plot.removeAllListeners("plotly_click");
    if (clickable) plot.on("plotly_click", ({ points }) => plot.report("point", points[0].customdata));
  }
  plot.ariaBusy = "false";
}

export default function ({ data, parentElement, setTriggerValue }) {
  const loaded = loadPlotly(data.library);
  if (!data.figure) return undefined;
  const plot = parentElement.querySelector(".mcf-plot") ?? addPlot(parentElement);
  // Each chart is painted before the next is drawn, and a busy browser skips to the latest figure.
  plot.latest = data;
  plot.report = setTriggerValue;
  plot.ariaBusy = "true";
  queue = queue.then(() => loaded).then(painted).then(() => draw(plot, plot.latest)).catch(console.error);
  return () => {
    if (plot.isConnected) return;
    plot.resizing.disconnect();
    window.Plotly?.purge(plot);
  };
}

// Comfort, socks and volume in time, with a line for each of a patient's limbs.

import { h } from "../dom.js";
import { day, rounded, short } from "../widgets.js";

const [WIDTH, HEIGHT] = [260, 118];
const [LEFT, RIGHT, TOP, BOTTOM] = [44, 244, 18, 94]; // of the area that the points lie in
const MOST_LABELLED = 6; // points: with more, their values would overlap
const DAY_MS = 86_400_000;

/**
 * Each plot's least range is fixed, so that a trifling change looks it.
 * @type {{key: "comfort" | "sock_ply" | "volume_ml", title: string, unit: string, range: (values: number[]) => number[]}[]}
 */
const PLOTS = [
  { key: "comfort", title: "Comfort", unit: "of 10", range: () => [0, 10] },
  { key: "sock_ply", title: "Socks", unit: "ply", range: (values) => [0, Math.max(6, ...values)] },
  {
    key: "volume_ml",
    title: "Limb volume",
    unit: "ml",
    range: (values) => [50 * Math.floor(Math.min(...values) / 52), 50 * Math.ceil(Math.max(...values) / 48)],
  },
];

/** A limb's values, each at its day. Those of one day are spread over it. @param {Api.HistoryLine[]} events @param {(typeof PLOTS)[number]["key"]} key */
function pointsOf(events, key) {
  const found = events.flatMap(({ date, version, [key]: value }) =>
    date && value !== null ? [{ date, version, value }] : [],
  );
  return found.map((point) => {
    const sameDay = found.filter(({ date }) => date === point.date);
    return {
      ...point,
      at: Date.parse(point.date) / DAY_MS + (sameDay.indexOf(point) + 0.5) / sameDay.length,
    };
  });
}

/** @param {Api.LimbCard[]} limbs @param {string[]} dates the first and the last @param {(typeof PLOTS)[number]} plotted */
function plot(limbs, dates, { key, title, unit, range }) {
  const series = limbs.map(({ events }) => pointsOf(events, key));
  const values = series.flat().map(({ value }) => value);
  const heading = h("h2", title, h("small", unit));
  if (!values.length) return h("section.card", heading, h("p.hint.empty", "None has been recorded."));
  const [low, high] = range(values);
  const [first, last] = dates.map((date) => Date.parse(date) / DAY_MS);
  /** @param {{at: number, value: number}} point */
  const place = ({ at, value }) => [
    LEFT + ((RIGHT - LEFT) * (at - first)) / (last + 1 - first),
    BOTTOM - ((BOTTOM - TOP) * (value - low)) / (high - low),
  ];
  const grid = [low, high].map((value) => {
    const [, y] = place({ at: first, value });
    return [
      h("path.grid-line", { d: `M${LEFT - 8} ${y}H${WIDTH}` }),
      h("text.end", { x: LEFT - 13, y: y + 3 }, value),
    ];
  });
  const lines = series.map((points, index) => {
    const dots = points.map((point) => {
      const [[x, y], value] = [
        place(point),
        short(key === "volume_ml" ? rounded(point.value, 0) : point.value),
      ];
      const words = `${limbs[index].title}, version ${point.version}, ${day(point.date)}: ${value} ${unit}`;
      return [
        h("circle", { cx: x, cy: y, r: 3.5 }, h("title", words)),
        values.length <= MOST_LABELLED && h("text.value", { x, y: y - 8 }, value),
      ];
    });
    return h(
      "g",
      { class: `series-${index % 4}` },
      points.length > 1 && h("path", { d: `M${points.map(place).join("L")}` }),
      dots,
    );
  });
  const ends =
    dates[0] === dates[1]
      ? h("text.middle", { x: (LEFT + RIGHT) / 2, y: HEIGHT - 5 }, day(dates[0]))
      : [
          h("text", { x: LEFT - 8, y: HEIGHT - 5 }, day(dates[0])),
          h("text.end", { x: WIDTH, y: HEIGHT - 5 }, day(dates[1])),
        ];
  return h(
    "section.card",
    heading,
    h("svg.plot", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title }, grid, ends, lines),
  );
}

/** All share one span of time. @param {Api.LimbCard[]} limbs */
export function plots(limbs) {
  const dates = limbs.flatMap(({ events }) => events.flatMap(({ date }) => date ?? [])).sort();
  return (
    dates.length > 0 &&
    h(
      ".plots",
      PLOTS.map((each) => plot(limbs, [dates[0], dates[dates.length - 1]], each)),
    )
  );
}

// The ways to colour units. Each gives, for a period: a unit's fill, its value in words, and a legend.

const BLANK = "var(--soft)";
const swatch = (colour, text) => element("span", {}, element("i", { style: `background: ${colour}` }), element("bdi", {}, text));
const note = (text) => element("span", {}, text);
const withNeighbours = (unit) => [unit, ...neighbours[unit]];

/** From the page's own background to a strong colour, so that little looks like little in light and in dark. */
function rampTo(light, dark) {
  return d3.piecewise(d3.interpolateLab, darkScheme.matches ? dark : light);
}

function graded(values, scale, format, caption, ends = [scale.domain()[0], scale.domain().at(-1)].map(format)) {
  const stops = d3.quantize(scale.interpolator(), 9).join();
  const ramp = element("i", { className: "ramp", style: `background: linear-gradient(to right, ${stops})` });
  const hasValues = values.some((value) => value != null);
  return {
    fill: (unit) => (values[unit] == null ? BLANK : scale(values[unit])),
    describe: (unit) => values[unit] != null && format(values[unit]),
    legend: hasValues ? [element("span", {}, ends[0], ramp, ends[1]), note(caption)] : [note("Nothing to show for this range.")],
  };
}

function areaHues() {
  const hues = [];
  for (const area of d3.range(areas.length)) {
    const bordering = unitsOfArea.get(area).flatMap((unit) => neighbours[unit].map((other) => hues[units.area[other]]));
    const apart = (hue) => d3.min(bordering, (other) => 180 - Math.abs(Math.abs(hue - other) - 180)) ?? 180;
    const choices = d3.range(9).map((step) => (250 + (area + step) * 160) % 360);
    hues.push(d3.greatest(choices, (hue) => Math.min(apart(hue), 60)));
  }
  return hues;
}

const COLOURINGS = {
  areas: {
    title: "Areas",
    withHits: true,
    paint() {
      const hues = areaHues();
      return {
        soft: true,
        fill: (unit) => (darkScheme.matches ? d3.hcl(hues[units.area[unit]], 22, 33) : d3.hcl(hues[units.area[unit]], 23, 86)),
        describe: () => null,
        legend: [note("Similar issues lie close together. The pale centre of a unit grows with its hits: the issues in it.")],
      };
    },
  },
  backlog: {
    title: "Open backlog",
    paint(period) {
      const open = period.byUnit.map((group) => group.filter((issue) => isOpenAt(issue, period.to)).length || null);
      const ramp = rampTo(["#fdf0dc", "#f79a4b", "#a3240b"], ["#33291f", "#b35a1c", "#ffcf7d"]);
      const scale = d3.scaleSequentialSqrt([0, d3.max(open) ?? 1], ramp);
      return graded(open, scale, (count) => `${number(count)} open`, "Issues still open at the end of the range");
    },
  },
  growth: {
    title: "Recent growth",
    paint(period) {
      const ratios = everyUnit.map((unit) => (period.hasBaseline ? period.growth(withNeighbours(unit)).ratio : null));
      const ramp = rampTo(["#2f6fb7", "#f1f2f4", "#cf3a1d"], ["#4a9bee", "#262c36", "#ff7143"]);
      const scale = d3.scaleDivergingLog([1 / 3, 1, 3], ramp).clamp(true);
      const caption = `Share of new issues in ${duration(period.recentHours)}, against the time before`;
      return graded(ratios, scale, (ratio) => `${ratio.toFixed(1)}× its earlier share`, caption, ["cooling", "heating"]);
    },
  },
  fix: {
    title: "Time to fix",
    paint(period) {
      const hours = period.byUnit.map(medianHoursToFix);
      const ramp = rampTo(["#eef0fb", "#9d8fd8", "#47167f"], ["#262a3d", "#7560c4", "#ecd5ff"]);
      const scale = d3.scaleSequentialSymlog([0.03, 0.97].map((share) => d3.quantile(hours, share) ?? 0), ramp).clamp(true);
      return graded(hours, scale, duration, "Median time from filing to fix");
    },
  },
  label: {
    title: "Leading label",
    paint(period) {
      // A label that nearly every issue has says little about any one place.
      const everywhere = new Map(tally(period.issues, issues.labels));
      const weight = ([label, count]) => count * Math.log(1 + period.issues.length / everywhere.get(label));
      const leaders = period.byUnit.map((group) => {
        const topical = tally(group, issues.labels).filter(([label]) => labels[label].topical);
        return d3.greatest(topical, weight)?.[0];
      });
      const led = d3.groupSort(leaders.filter((label) => label !== undefined), (group) => -group.length, (label) => label);
      const colour = d3.scaleOrdinal(led.slice(0, 9), d3.schemeTableau10).unknown("#9aa0a8");
      const legend = colour.domain().map((label) => swatch(colour(label), labels[label].name));
      return {
        fill: (unit) => (leaders[unit] === undefined ? BLANK : colour(leaders[unit])),
        describe: (unit) => labels[leaders[unit]]?.name,
        legend: led.length ? [legend, led.length > 9 && swatch(colour(), "others")] : [note("No labels in this range.")],
      };
    },
  },
  risk: {
    title: "Knowledge at risk",
    paint() {
      const kinds = { carried: ["#eba937", "One person carries it"], left: ["#d9534a", "Its fixers have left"] };
      const kindOf = (unit) => kinds[riskOf(units.area[unit])?.kind];
      return {
        fill: (unit) => kindOf(unit)?.[0] ?? "var(--line)",
        describe: (unit) => kindOf(unit)?.[1],
        legend: [...Object.values(kinds), ["var(--line)", "No known risk"]].map((kind) => swatch(...kind)),
      };
    },
  },
  distance: {
    title: "U-matrix",
    withHits: true,
    paint() {
      const scale = d3.scaleSequential(d3.extent(units.distance), d3.interpolateViridis);
      const caption = "Mean distance to the neighbouring units: bright ridges part one subject from another";
      return { ...graded(units.distance, scale, d3.format(".3f"), caption), describe: () => null };
    },
  },
  error: {
    title: "Quantization error",
    withHits: true,
    paint() {
      const scale = d3.scaleSequential(d3.extent(units.error, (error) => error ?? undefined), d3.interpolateMagma);
      return graded(units.error, scale, d3.format(".3f"), "Mean distance of a unit's issues from it: bright units are mixed");
    },
  },
};

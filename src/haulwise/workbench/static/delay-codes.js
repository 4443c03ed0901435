// Shows what each code in the files of delays is taken to mean, and lets the user correct it.
import { element } from "./dom.js";

const KINDS = {
  breakdown: "A breakdown or repair",
  refuel: "Refuelling",
  break: "A meal or shift change",
  hold: "Another hold-up",
  ignore: "No delay: leave it out",
};

/** `corrections` has the kind of each code that the user has set. It is edited in place, and then `changed` is called. */
export function delayCodesCard({ delay_codes, more_codes }, corrections, changed) {
  const headings = ["Your code", "Described as", "Delays", "Hours", "Read as"].map(text => element("th", {}, text));
  const rows = delay_codes.map(({ code, about, count, hours, kinds }) => {
    const choice = element("select", { "aria-label": `Read the delay ${code} as` },
      kinds.length > 1 && element("option", { value: "", disabled: true }, "It varies with the description"),
      Object.entries(KINDS).map(([value, text]) => element("option", { value }, text)));
    choice.value = kinds.length > 1 ? "" : kinds[0];
    choice.onchange = () => {
      corrections[code] = choice.value;
      changed();
    };
    return element("tr", {},
      element("td", {}, element("b", {}, code)),
      element("td.quiet", {}, about),
      element("td", {}, count.toLocaleString("en")),
      element("td", {}, hours.toLocaleString("en", { minimumFractionDigits: 1, maximumFractionDigits: 1 })),
      element("td", {}, choice));
  });
  return element("section.card", {},
    element("h2", {}, "Delay codes"),
    element("p.quiet", {}, "Each is read by its words. A number or an abbreviation says nothing, so check those."),
    element("table.columns", {}, element("tr", {}, headings), rows),
    more_codes > 0 && element("p.quiet", {}, `Another ${more_codes} codes, with fewer hours, are read by their words alone.`));
}

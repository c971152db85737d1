// Downloading the annotated documents, the codebook and the model.

import { encode, messageOf, request } from "../core/api.js";
import { project } from "../core/project.js";
import { button, field, select } from "../ui/controls.js";
import { el, fill } from "../ui/dom.js";

/** The formats that most people want come first. One that is not named here is listed by its own name. @type {Record<string, string>} */
const FORMATS = {
  xlsx: "Excel workbook", csv: "CSV", tsv: "TSV", docx: "Word, with comments", qdpx: "REFI-QDA, for NVivo, MAXQDA and ATLAS.ti", jsonl: "Postil’s JSON Lines",
  labelstudio: "Label Studio", prodigy: "Prodigy", doccano: "doccano", brat: "brat", webanno: "WebAnno TSV, for INCEpTION", conll: "CoNLL",
  huggingface: "Hugging Face", spacy: "spaCy", spacytraining: "spaCy training pairs", bioc: "BioC XML", biocjson: "BioC JSON", pubtator: "PubTator",
  labelconfig: "Label Studio’s labelling config",
};

/** @param {Response} response */
function fileName(response) {
  const header = response.headers.get("Content-Disposition") ?? "";
  const [, encoded] = /filename\*=utf-8''(.*)/i.exec(header) ?? [];
  return encoded ? decodeURIComponent(encoded) : header.replace(/^.*?filename="?|"$/g, "");
}

/** Returns a button that downloads, and the place where it says how that went. @param {string} text @param {string} busy @param {() => string} path @param {string} kind */
function downloader(text, busy, path, kind) {
  const outcome = el("div", { className: "outcome", role: "status" });
  const control = button(text, async () => {
    control.disabled = true;
    fill(outcome, el("p", "working", busy));
    try {
      const response = await request(path());
      const link = el("a", { href: URL.createObjectURL(await response.blob()), download: fileName(response) });
      link.click();
      URL.revokeObjectURL(link.href);
      const warnings = decodeURIComponent(response.headers.get("Postil-Warnings") ?? "").split("\n").filter(Boolean);
      fill(outcome, el("p", "success", `Downloaded ${link.download}.`), ...warnings.map((warning) => el("p", "caution", messageOf(warning))));
    } catch (error) {
      fill(outcome, el("p", "problem", messageOf(error)));
    }
    control.disabled = false;
  }, { icon: "download", kind });
  return [el("div", "row", control), outcome];
}

export function downloads() {
  const options = { format: "xlsx", only: "all", suggestions: "0" };
  const extensions = new Map(project.state.formats.map(({ name, extension }) => [name, extension]));
  const names = Array.from(new Set([...Object.keys(FORMATS), ...extensions.keys()])).filter((name) => extensions.has(name));
  const formats = Object.fromEntries(names.map((name) => [name, `${FORMATS[name] ?? name} (${extensions.get(name)})`]));
  /** @param {string} title @param {keyof options} name @param {Record<string, string>} choices */
  const choice = (title, name, choices) => field(title, select(title, choices, options[name], (value) => (options[name] = value)));
  return el("div", "cards downloads",
    el("section", "card corpus", el("h2", {}, "Annotated documents"),
      el("div", "fields", choice("Format", "format", formats), choice("Documents", "only", { all: "All", checked: "Only checked" }),
        choice("Undecided suggestions", "suggestions", { 0: "Leave out", 1: "Include" })),
      ...downloader("Download", "Writing the file…", () => `export?${encode(options)}`, "primary")),
    el("section", "card codebook", el("h2", {}, "Codebook"), el("p", {}, "The labels as they are now, with their definitions, for Excel or another project."),
      ...downloader("Download the codebook", "Writing the file…", () => "codebook", "")),
    el("section", "card model", el("h2", {}, "Model"), el("p", {}, "What Postil has learned, as one file for ", el("code", {}, "postil annotate"), "."),
      ...downloader("Download the model", "Training on all decisions…", () => "model", "")));
}

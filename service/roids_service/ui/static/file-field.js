// Choosing a file, with its sheet and encoding.

import { el, fill, quiet } from "./dom.js";
import { identityOf, keepFile, recallFile } from "./entries.js";
import { field, grid, select } from "./forms.js";

const ENCODINGS = [
  ["", "Unicode (UTF-8)"],
  ["windows-1252", "Western (Windows-1252)"],
  ["windows-1250", "Central European (Windows-1250)"],
  ["windows-1251", "Cyrillic (Windows-1251)"],
  ["windows-1253", "Greek (Windows-1253)"],
  ["windows-1254", "Turkish (Windows-1254)"],
  ["mac-roman", "Western (Mac Roman)"],
  ["cp932", "Japanese (Shift JIS)"],
  ["gb18030", "Chinese (GB 18030)"],
  ["big5", "Chinese (Big5)"],
  ["cp949", "Korean (Windows-949)"],
];

/** `changed` is called when another file is chosen, or another way to read it. */
export function fileField(label, changed) {
  const input = el("input", { type: "file" });
  const encoding = select(ENCODINGS, { name: "encoding", autocomplete: "off", onchange: changed });
  const [encodingField, sheetField] = [field("Encoding", encoding), el("div")];
  const options = grid(sheetField, encodingField);
  options.hidden = true;
  const copied = quiet("This is the file as it was then. If you have edited it, choose it again.");
  copied.hidden = true;
  let sheet;

  function offerSheets(names, read) {
    sheet = names.length
      ? select(names.map((name) => [name, name]))
      : el("input", { placeholder: "the first with a table" });
    if (read) sheet.value = read;
    sheet.onchange = changed;
    fill(sheetField, field("Sheet", sheet));
  }

  function hold(...files) {
    const holder = new DataTransfer();
    for (const file of files) holder.items.add(file);
    input.files = holder.files;
    [latest] = input.files;
  }

  let latest, latestName, copy;
  input.onchange = () => {
    [latest] = input.files;
    const name = latest?.name;
    if (name !== latestName) {
      encoding.value = "";
      offerSheets([]);
    }
    latestName = name;
    options.hidden = !name;
    copied.hidden = !latest || latest !== copy;
    sheetField.hidden = !/\.xls[xm]$/i.test(name);
    encodingField.hidden = /\.(xls[xm]|parquet)$/i.test(name);
    changed();
  };
  // After Back, the browser puts the file into the field again without an event of its own.
  addEventListener("pageshow", () =>
    setTimeout(() => input.files.length && input.files[0] !== latest && input.onchange()),
  );

  return {
    node: el("div", {}, field(label, input), copied, options),
    name: () => input.files[0]?.name,
    reading: () => ({ encoding: encoding.value, sheet: sheet?.value }),
    entries() {
      return latest && { ...identityOf(latest), ...this.reading() };
    },
    keepCopy: () => keepFile(latest),
    /** Without a copy of the file, its sheet and encoding wait until it is chosen again. */
    restore(entries) {
      latestName = entries.name;
      encoding.value = entries.encoding ?? "";
      offerSheets([], entries.sheet);
      const file = recallFile(entries);
      if (!file) return false;
      hold(file);
      copy = latest;
      input.onchange();
      return true;
    },
    showSheets({ sheets, sheet: read }) {
      const hadFocus = document.activeElement === sheet;
      offerSheets(read ? sheets : [], read);
      sheetField.hidden = !read;
      if (hadFocus) sheet.focus();
    },
    /** The field keeps the file's name but forgets its path, so choosing it again is a change. */
    expectMending: () => hold(...[...input.files].map((file) => new File([file], file.name))),
    /** A body with the file and `fields`. A browser refuses to read a file that has changed. */
    async upload(fields, name) {
      const [file] = input.files;
      if (!file) throw new Error("Choose a file first.");
      const content = await file.arrayBuffer().catch(() => {
        input.value = "";
        throw new Error(`${file.name} has changed since you chose it. Choose it again.`);
      });
      const body = new FormData();
      body.append("file", new Blob([content]), name || file.name);
      for (const [key, values] of Object.entries({ ...this.reading(), ...fields }))
        for (const value of [values].flat().filter(Boolean)) body.append(key, value);
      return body;
    },
  };
}

export const withSheet = ({ name, sheet }) => (sheet ? `${name}, sheet "${sheet}"` : name);

export function explained(error) {
  if (error.code !== "not_utf8") return error;
  return new Error(
    "The file is not in Unicode. Under “Encoding”, choose the one that it was saved in. Files from Excel in Western Europe and the Americas have Windows-1252.",
  );
}

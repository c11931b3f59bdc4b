// Choosing a file, with its sheet and encoding.

import { el, fill } from "./dom.js";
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
  const encoding = select(ENCODINGS, { name: "encoding", onchange: changed });
  const [encodingField, sheetField] = [field("Encoding", encoding), el("div")];
  const options = grid(sheetField, encodingField);
  options.hidden = true;
  let sheet;

  function offerSheets(names, read) {
    sheet = names.length
      ? select(names.map((name) => [name, name]))
      : el("input", { placeholder: "the first with a table" });
    if (read) sheet.value = read;
    sheet.onchange = changed;
    fill(sheetField, field("Sheet", sheet));
  }

  let latestName;
  input.onchange = () => {
    const name = input.files[0]?.name;
    if (name !== latestName) {
      encoding.value = "";
      offerSheets([]);
    }
    latestName = name;
    options.hidden = !name;
    sheetField.hidden = !/\.xls[xm]$/i.test(name);
    encodingField.hidden = /\.(xls[xm]|parquet)$/i.test(name);
    changed();
  };
  // After Back, the browser puts the file into the field again without an event of its own.
  addEventListener("pageshow", () =>
    setTimeout(() => input.files.length && !latestName && input.onchange()),
  );

  return {
    node: el("div", {}, field(label, input), options),
    name: () => input.files[0]?.name,
    reading: () => ({ encoding: encoding.value, sheet: sheet?.value }),
    showSheets({ sheets, sheet: read }) {
      const hadFocus = document.activeElement === sheet;
      offerSheets(read ? sheets : [], read);
      sheetField.hidden = !read;
      if (hadFocus) sheet.focus();
    },
    /** The field keeps the file's name but forgets its path, so choosing it again is a change. */
    expectMending() {
      const holder = new DataTransfer();
      for (const file of input.files) holder.items.add(new File([file], file.name));
      input.files = holder.files;
    },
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

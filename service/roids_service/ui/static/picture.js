// A fit's picture, as the server draws it for the report too.

import { plain } from "./api.js";
import { el, errorLine, quiet, row } from "./dom.js";
import { url } from "./paths.js";

function captionOf({ has_band, along, classes, n_suspects }) {
  if (classes && !has_band) return "A good formula sends the two classes to opposite ends.";
  const held = classes ? `the probability of ${classes[1]}` : "a new row";
  return [
    along == null && "The nearer the rows lie to the line, the better they are predicted.",
    has_band && `The band holds ${held} with 95% confidence, if the formula has the right form.`,
    !classes && "The residuals below should show no pattern, and mostly lie between −2 and 2.",
    n_suspects > 0 && "The worst suspects have their row's number.",
  ]
    .filter(Boolean)
    .join(" ");
}

export function pictureView(id) {
  const image = el("img", { className: "picture", alt: "The rows beside the formula" });
  const [errors, caption] = [errorLine(), quiet()];
  const links = { svg: el("a", {}, "Download SVG"), png: el("a", {}, "Download PNG") };
  let [wanted, turn] = [undefined, Promise.resolve()];

  // The page may load no image by its address, and a refusal has words to show.
  async function load(fit) {
    if (fit !== wanted) return;
    const reply = await fetch(links.svg.href);
    if (!reply.ok) throw new Error(plain((await reply.json()).detail));
    const picture = await reply.blob();
    URL.revokeObjectURL(image.src);
    image.src = URL.createObjectURL(picture);
    [image.hidden, errors.textContent] = [false, ""];
  }
  return {
    node: [image, errors, row(...Object.values(links)), caption],
    /** `size` is empty for the run's choice. Pictures are drawn one at a time, and only the latest. */
    show(fit, size) {
      wanted = fit;
      caption.textContent = captionOf(fit);
      for (const [format, link] of Object.entries(links)) {
        link.href = url(`/runs/${id}/picture`, { size, format });
        link.download = `fit-${fit.size}-nodes.${format}`;
      }
      turn = turn
        .then(() => load(fit))
        .catch((error) => {
          image.hidden = true;
          errors.textContent = `The picture could not be drawn. ${error.message}`;
        });
    },
  };
}

// A typeset formula that wraps. Browsers break no line inside a <math>, so wide ones are split.

import { el } from "./dom.js";

function mathml(tag, ...children) {
  const node = document.createElementNS("http://www.w3.org/1998/Math/MathML", tag);
  node.append(...children);
  return node;
}

/** The empty rows make an operator at either end keep the spacing that it has in the middle. */
function standalone(node) {
  const whole = mathml("math", mathml("mrow"), node, mathml("mrow"));
  whole.setAttribute("displaystyle", "true");
  return whole;
}

const bracketed = (...nodes) => [mathml("mo", "("), ...nodes, mathml("mo", ")")];

/** Parts that mean the same when they are written side by side. */
function partsOf(node) {
  const children = [...node.children];
  const [first, second] = children;
  if (node.localName === "mfrac")
    return [...bracketed(first), mathml("mo", "/"), ...bracketed(second)];
  if (node.localName === "msqrt") return [mathml("mi", "sqrt"), ...bracketed(...children)];
  if (node.localName === "msup") return [first, mathml("msup", mathml("mtext", "\u200b"), second)];
  return children;
}

function split(whole) {
  const held = [...whole.children].filter((child) => child.hasChildNodes());
  if (held.length > 1) return held.map(standalone);
  const parts = partsOf(held[0]);
  return parts.length ? parts.map(standalone) : [el("span", {}, held[0].textContent)];
}

export function formulaView() {
  const node = el("div", { className: "scroll formula", tabIndex: 0 });
  let [left, markup, width] = ["", "", 0];
  const tooWide = () =>
    [...node.querySelectorAll("math")].filter((each) => each.scrollWidth > node.clientWidth);

  function layOut() {
    width = node.offsetWidth;
    if (!markup || !width) return;
    node.innerHTML = markup; // Escaped by the server.
    node.prepend(standalone(mathml("mtext", left)), standalone(mathml("mo", "=")));
    for (let wide = tooWide(); wide.length; wide = tooWide())
      for (const whole of wide) whole.replaceWith(...split(whole));
  }
  new ResizeObserver(() => node.offsetWidth !== width && requestAnimationFrame(layOut)).observe(
    node,
  );
  return {
    node,
    show(leftSide, rightSide) {
      [left, markup] = [leftSide, rightSide];
      layOut();
    },
  };
}

// An equation cannot wrap, so one that is too wide is set smaller, and scrolls as a last resort.
function fitEquations() {
  const equations = [...document.querySelectorAll(".equation")];
  for (const box of equations) box.firstElementChild.style.fontSize = "";
  const shares = equations.map(box => box.clientWidth / box.scrollWidth);
  equations.forEach((box, i) => {
    if (shares[i] < 1) box.firstElementChild.style.fontSize = `${Math.max(0.55, 0.96 * shares[i])}em`;
  });
}

let foldedForScreen = [];
addEventListener("beforeprint", () => {
  foldedForScreen = [...document.querySelectorAll("details:not([open])")];
  for (const details of foldedForScreen) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of foldedForScreen) details.open = false;
});
matchMedia("print").addEventListener("change", fitEquations);
addEventListener("resize", fitEquations);
addEventListener("toggle", fitEquations, true);
fitEquations();

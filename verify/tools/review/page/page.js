"use strict";
document.documentElement.classList.add("scripted");

function openTarget() {
  const target = document.getElementById(location.hash.slice(1));
  if (target instanceof HTMLDetailsElement) {
    target.open = true;
    target.querySelector("summary").focus({ preventScroll: true });
  }
}
addEventListener("hashchange", openTarget);
openTarget();

addEventListener("click", async (event) => {
  const button = event.target.closest(".comment button");
  if (!button) return;
  const comment = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(comment.textContent);
    button.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(comment);
    button.textContent = "Selected";
  }
  button.addEventListener("blur", () => (button.textContent = "Copy"), { once: true });
});

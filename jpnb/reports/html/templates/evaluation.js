// Every picker on the page shows the same model.

const PICKERS = document.querySelectorAll("select.picker");

function showModel(number) {
  for (const picker of PICKERS) picker.value = number;
  for (const panel of document.querySelectorAll("[data-model]")) {
    panel.hidden = panel.dataset.model !== number;
  }
}

for (const picker of PICKERS) picker.addEventListener("change", () => showModel(picker.value));
showModel("0");

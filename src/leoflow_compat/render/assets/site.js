// Search, filters and copy buttons. Each is hidden until this runs; the pages read well without.
"use strict";

function setUpFilters(form) {
  const fields = ["q", "tier", "status"].map((name) => form.elements[name]);
  const nothing = document.querySelector(".nothing");
  const words = (text) => text.toLowerCase().split(/[\s._-]+/).filter(Boolean);

  function apply() {
    const [query, tier, status] = fields.map((field) => field.value);
    // A provider's distribution or module name finds it too.
    const wanted = words(query.replace(/^\s*(apache.)?airflow.providers./i, ""));
    const providers = new Set();
    for (const section of document.querySelectorAll(".lane")) {
      let shown = 0;
      for (const row of section.querySelectorAll("tbody tr")) {
        const cells = [...row.querySelectorAll("[data-status]")];
        for (const cell of cells) {
          cell.classList.toggle("other", Boolean(status) && cell.dataset.status !== status);
        }
        row.hidden = !(
          wanted.every((word) => row.dataset.keywords.includes(word)) &&
          (!tier || row.dataset.tier === tier) &&
          cells.some((cell) => !cell.classList.contains("other"))
        );
        if (!row.hidden) {
          shown += 1;
          providers.add(row.dataset.keywords);
        }
      }
      section.hidden = !shown;
      const jump = document.querySelector(`.jump [href="#${section.querySelector("h2").id}"]`);
      if (jump) jump.hidden = !shown;
    }
    form.querySelector("output").value = `${providers.size} provider${providers.size === 1 ? "" : "s"}`;
    nothing.hidden = providers.size > 0;
    const address = new URL(location.href);
    address.search = new URLSearchParams(fields.filter((f) => f.value).map((f) => [f.name, f.value]));
    history.replaceState(null, "", address);
  }

  for (const field of fields) {
    field.value = new URLSearchParams(location.search).get(field.name) ?? "";
    if (field.selectedIndex === -1) field.value = "";
  }
  form.addEventListener("input", apply);
  form.addEventListener("submit", (event) => event.preventDefault());
  nothing.querySelector("button").addEventListener("click", () => {
    form.reset();
    apply();
    fields[0].focus();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && !form.contains(event.target) && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      fields[0].focus();
    }
  });
  form.hidden = false;
  apply();
}

function setUpCopy(button) {
  const source = document.getElementById(button.dataset.copy);
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(source.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(source);
      button.textContent = "Selected";
    }
  });
  button.addEventListener("blur", () => (button.textContent = "Copy"));
  button.hidden = false;
}

document.querySelectorAll(".filters").forEach(setUpFilters);
document.querySelectorAll("[data-copy]").forEach(setUpCopy);

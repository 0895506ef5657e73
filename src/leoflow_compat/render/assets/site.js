// Filters, copy buttons and dates. The pages read well without them, and hide what needs them.
"use strict";

const FILTERS = ["q", "airflow", "tier", "status"];
const FIRST_CLASSES = 6;
const MORE_CLASSES = 50;

const all = (selector, parent = document) => [...parent.querySelectorAll(selector)];
const plural = (count, one, many) => `${count} ${count === 1 ? one : many}`;

// Every link to a page of the site carries the filters, so they outlast a visit to any page.
const links = all('a[href*=".html"]:not([href*=":"])').map((link) => [
  link,
  link.getAttribute("href"),
]);

function withFilters(href, query) {
  return query ? href.replace(/\.html/, `.html?${query}`) : href;
}

function carryFilters(query, minor) {
  for (const [link, href] of links) {
    const own = minor && link.dataset.minors?.split(" ").includes(minor);
    const target = withFilters(own ? href.replace(/[\d.]+(?=\.html)/, minor) : href, query);
    if (link.getAttribute("href") !== target) link.setAttribute("href", target);
  }
}

function queryOf(valueOf) {
  const pairs = FILTERS.map((name) => [name, valueOf(name)]);
  return new URLSearchParams(pairs.filter(([, value]) => value)).toString();
}

function classRow(found, minor, query) {
  const row = document.querySelector("#class-row").content.firstElementChild.cloneNode(true);
  const [link, module, why, evidence, answer] = all("[data-slot]", row);
  const level = found.levels[minor];
  const page = level !== undefined ? minor : Object.keys(found.levels).at(-1);
  link.textContent = found.name;
  const anchor = `${found.module}.${found.name}`;
  link.href = withFilters(`providers/${found.provider}-${page}.html#${anchor}`, query);
  module.textContent = found.module;
  why.textContent = found.why;
  evidence.append(document.getElementById(`level-${level ?? "none"}`).content.cloneNode(true));
  answer.textContent = INDEX.providers[found.provider].answers[minor] ?? "";
  return row;
}

function filterGrid(section, providers, tier, status, minor) {
  const counts = {};
  const shown = [];
  for (const row of all("tbody tr", section)) {
    const marks = all("[data-status]", row);
    const wanted = marks.filter((mark) => !status || mark.dataset.status === status);
    const why = providers.get(row.dataset.provider);
    row.hidden = why === undefined || Boolean(tier && row.dataset.tier !== tier) || !wanted.length;
    if (row.hidden) continue;
    shown.push(row.dataset.provider);
    const note = row.querySelector(".why");
    if (note.textContent !== why) note.textContent = why;
    for (const mark of marks) mark.classList.toggle("other", !wanted.includes(mark));
    for (const { dataset } of wanted) counts[dataset.status] = (counts[dataset.status] ?? 0) + 1;
  }
  for (const total of all("[data-count]", section)) {
    total.hidden = !counts[total.dataset.count];
    total.querySelector("b").textContent = counts[total.dataset.count] ?? 0;
  }
  for (const head of all("[data-minor]", section)) {
    head.classList.toggle("chosen", head.dataset.minor === minor);
  }
  section.hidden = !shown.length;
  const jump = document.querySelector(`.jump [href="#${section.querySelector("h2").id}"]`);
  if (jump) jump.hidden = section.hidden;
  return shown;
}

function setUpFilters(form) {
  const search = makeSearch(INDEX);
  const matches = document.querySelector(".matches");
  const more = matches.querySelector("button");
  const nothing = document.querySelector(".no-match");
  const inAddress = (name) => new URLSearchParams(location.search).get(name) ?? "";
  // A minor's page has no choice of release, but passes the reader's on.
  const valueOf = (name) => form.elements[name]?.value ?? inAddress(name);
  let limit = FIRST_CLASSES;

  function apply() {
    const minor = form.elements.airflow?.value || form.dataset.minor;
    const query = queryOf(valueOf);
    const found = search(valueOf("q"), minor);
    const providers = new Set(
      all(".lane").flatMap((section) =>
        filterGrid(section, found.providers, valueOf("tier"), valueOf("status"), minor),
      ),
    );
    const classes = found.classes.filter((each) => providers.has(each.provider));
    const rows = classes.slice(0, limit).map((each) => classRow(each, minor, query));
    matches.querySelector("ul").replaceChildren(...rows);
    matches.hidden = !classes.length;
    more.hidden = classes.length <= limit;
    nothing.hidden = providers.size > 0;
    const words = [plural(providers.size, "provider", "providers")];
    if (classes.length) words.unshift(plural(classes.length, "class", "classes"));
    const near = found.isNear && providers.size ? "Nothing has that very name. Near it: " : "";
    form.querySelector("output").value = near + words.join(", ");
    carryFilters(query, minor);
    history.replaceState(null, "", location.pathname + (query && `?${query}`) + location.hash);
  }

  function restart() {
    limit = FIRST_CLASSES;
    apply();
  }

  function readAddress() {
    for (const field of FILTERS.map((name) => form.elements[name]).filter(Boolean)) {
      field.value = inAddress(field.name);
      if (field.selectedIndex === -1) field.value = "";
    }
    restart();
  }

  addEventListener("popstate", readAddress);
  form.addEventListener("input", restart);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    all(".matches a, .grid tbody a").find((link) => !link.closest("[hidden]"))?.focus();
  });
  more.addEventListener("click", () => {
    const first = limit;
    limit += MORE_CLASSES;
    apply();
    all("li a", matches)[first].focus();
  });
  nothing.querySelector("button").addEventListener("click", () => {
    for (const name of ["q", "tier", "status"]) form.elements[name].value = "";
    restart();
    form.elements.q.focus();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && !form.contains(event.target) && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      form.elements.q.focus();
    }
  });
  form.hidden = false;
  readAddress();
}

function setUpCopy(button) {
  const source = button.previousElementSibling;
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

// Only the browser knows where the site is served, and a README needs whole addresses.
function completeAddresses(markdown) {
  const whole = (_, path) => `](${new URL(path, location.href).href.replace(/[()]/g, escape)})`;
  markdown.textContent = markdown.textContent.replace(/\]\(([^)]*)\)/g, whole);
}

// A nightly that has stopped must not pass for last night's.
function showAge(time) {
  const days = Math.floor((Date.now() - Date.parse(time.dateTime)) / 86_400_000);
  if (days >= 2) time.append(`, ${days} days ago`);
}

carryFilters(queryOf((name) => new URLSearchParams(location.search).get(name)));
all(".filters").forEach(setUpFilters);
all(".snippet button").forEach(setUpCopy);
all("#markdown").forEach(completeAddresses);
all(".nightly time").forEach(showAge);

// Finds providers and classes by whatever a DAG author has at hand. It touches no page.
"use strict";

const FILLER = new Set(
  "from import airflow providers provider default conn id connectors dependencies".split(" "),
);

const wordsOf = (text) =>
  (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !FILLER.has(word));

// Text to search is a space before each place where a match may begin: "nope" is not in
// PythonOperator, but "python" and "operator" are.
const spaced = (words) => words.map((word) => ` ${word}`).join("");
const has = (text, word) => text.includes(` ${word}`);
const endsOf = (name) =>
  [...name.matchAll(/^.|(?<![A-Z])[A-Z]|[A-Z](?=[a-z])/g)].map(({ index }) =>
    name.slice(index).toLowerCase(),
  );

// The names in a requirement, such as "- apache-airflow-providers-amazon[s3fs]==9.1", or null.
function providersRequired(text) {
  const name = text.match(/apache[-_]airflow[-_]providers[-_]([\w-]+)/i)?.[1];
  const extras = text.match(/apache[-_]airflow\[([^\]]+)/i)?.[1];
  return (name ?? extras)?.split(",").map((each) => wordsOf(each).join("-")) ?? null;
}

// A list of words for each thing that is asked for: "from m import A, B" asks for two.
function questionsIn(text) {
  const bare = text
    .replace(/:\/\/.*|\s*[=<>~!]=.*|\s+as\s+\w+|apache[-_]airflow/gi, "")
    .replace(/(?<=\w)\(.*/, "");
  const [, module = "", names = bare] = bare.match(/(.*)\bimport\b(.*)/) ?? [];
  return names
    .split(",")
    .map((name) => wordsOf(`${module} ${name}`))
    .filter((words) => words.length);
}

// "postgres_hook.PostgresOperator" has gone from Airflow 3, but Postgres is still there.
function nearestQuestion(text) {
  const name = text.match(/\w+(?=(Hook|Operator|Sensor)\b)/)?.[0];
  return name ? [[name.match(/^[A-Z]+\d*(?![a-z])|^.[a-z\d]*/)[0].toLowerCase()]] : [];
}

function prepareClass([provider, module, name, types, levels]) {
  const own = wordsOf(provider);
  const ends = spaced(endsOf(name));
  return {
    ...{ provider, module, name, types, levels, ends },
    key: name.toLowerCase(),
    // Without the provider's own name, "amazon" finds the provider and not its every class.
    path: spaced(wordsOf(module).filter((word) => !own.includes(word))),
    moduleWords: spaced(wordsOf(module)),
    typeWords: types.map((type) => spaced(wordsOf(type))),
    everything: ends + spaced(wordsOf([module, ...types].join(" "))),
  };
}

function prepareProvider([name, { words }]) {
  const names = [["", name], ...words].map(([kind, text]) => ({
    why: kind && `${kind} ${text}`,
    text: spaced(wordsOf(text)),
  }));
  return [name, { names, everything: names.map(({ text }) => text).join("") }];
}

// The lower the rank, the better. Words in `around` may match without counting towards it.
function matchClass(each, words, around) {
  if (!words.every((word) => has(each.everything, word) || has(around, word))) return undefined;
  const phrase = spaced(words);
  if (each.key === words.join("") || each.key === words.at(-1)) return { rank: 0 };
  const isType = (type) => type === phrase || (words.length > 1 && type.startsWith(phrase));
  const type = each.types[each.typeWords.findIndex(isType)];
  if (type) return { rank: 1, why: `connection type ${type}` };
  const isInPath = words.some((word) => has(each.path, word));
  if (isInPath && each.moduleWords.endsWith(phrase)) return { rank: 2 };
  if (each.key.startsWith(words.join(""))) return { rank: 3 };
  if (words.some((word) => has(each.ends, word))) return { rank: 4 };
  return isInPath ? { rank: 5 } : undefined;
}

// Why it matches, which is empty if by its own name.
function matchProvider({ names, everything }, words) {
  if (!words.every((word) => has(everything, word))) return undefined;
  const best =
    names.find(({ text }) => text === spaced(words)) ??
    names.find(({ text }) => words.every((word) => has(text, word))) ??
    names.find(({ why, text }) => why && words.some((word) => has(text, word)));
  return best.why;
}

function makeSearch(index) {
  const classes = index.classes.map(prepareClass);
  const providers = new Map(Object.entries(index.providers).map(prepareProvider));

  function findClasses(questions, aroundOf) {
    return classes.flatMap((each) => {
      const match = questions.map((words) => matchClass(each, words, aroundOf(each))).find(Boolean);
      return match ? [{ ...each, why: "", ...match }] : [];
    });
  }

  function answer(questions, minor) {
    const found = { providers: new Map(), classes: findClasses(questions, () => "") };
    // As in "gcp bigquery", where only the provider has the first word.
    if (!found.classes.length) {
      found.classes = findClasses(questions, (each) => providers.get(each.provider).everything);
    }
    for (const words of questions) {
      for (const [name, provider] of providers) {
        const why = matchProvider(provider, words);
        if (why !== undefined) found.providers.set(name, why);
      }
    }
    const strength = (each) => each.levels[minor] ?? Infinity;
    const isHook = (each) => each.key.endsWith("hook");
    found.classes.sort(
      (a, b) =>
        a.rank - b.rank ||
        isHook(b) - isHook(a) ||
        strength(a) - strength(b) ||
        a.key.length - b.key.length,
    );
    for (const { provider, name } of found.classes) {
      if (!found.providers.has(provider)) found.providers.set(provider, `has ${name}`);
    }
    return found;
  }

  // Gives the providers, each with why it matches, and the classes, best first.
  return (text, minor) => {
    const names = [...providers.keys()];
    const only = (some) => ({ providers: new Map(some.map((name) => [name, ""])), classes: [] });
    const required = providersRequired(text);
    if (required) {
      const begunBy = (start) => names.filter((name) => name.startsWith(start));
      return only(required.flatMap((name) => (providers.has(name) ? [name] : begunBy(name))));
    }
    const questions = questionsIn(text);
    // "airflow.providers." is on the way to any of them, and "((" to none.
    if (!questions.length) return only(/^\s*($|\w)/.test(text) ? names : []);
    const found = answer(questions, minor);
    return found.providers.size ? found : { ...answer(nearestQuestion(text), minor), isNear: true };
  };
}

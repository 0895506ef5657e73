// Finds providers and classes by whatever a DAG author has at hand. It touches no page.
"use strict";

const PACKAGE = "airflow.providers.";
const FILLER = new Set(["from", "import", "airflow", "providers", "provider", "default"]);

const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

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
    .map((name) => wordsOf(`${module} ${name}`).filter((word) => !FILLER.has(word)))
    .filter((words) => words.length);
}

// "postgres_hook.PostgresOperator" has gone from Airflow 3, but Postgres is still there.
function nearestQuestion(text) {
  const name = text.match(/\w+(?=(Hook|Operator|Sensor)\b)/)?.[0];
  return name ? [[name.match(/^[A-Z]+\d*(?![a-z])|^.[a-z\d]*/)[0].toLowerCase()]] : [];
}

function makeSearch(index) {
  const classes = index.classes.map(([provider, module, name, types, levels]) => {
    const own = wordsOf(provider);
    // Without the provider's own name, "amazon" finds the provider and not its every class.
    const path = module.replace(PACKAGE, "").split(".").filter((part) => !own.includes(part));
    const facts = { key: name.toLowerCase(), path: path.join("."), types };
    const everything = [name, module, ...types].join(" ").toLowerCase();
    return { provider, module, name, levels, everything, ...facts };
  });
  const providers = Object.entries(index.providers).map(([name, { words }]) => ({
    name,
    words: [["", name], ...words],
    everything: [name, ...words.map(([, word]) => word)].join(" "),
  }));
  const wordsByProvider = new Map(providers.map(({ name, everything }) => [name, everything]));

  // The lower the rank, the better. With none, it does not match.
  function matchClass(each, words) {
    const around = wordsByProvider.get(each.provider);
    if (!words.every((word) => each.everything.includes(word) || around.includes(word))) return {};
    const joined = words.join("");
    if (each.key === joined || each.key === words.at(-1)) return { rank: 0 };
    const type = each.types.find((name) => wordsOf(name).join("") === joined);
    if (type) return { rank: 1, why: `connection type ${type}` };
    if (each.key.startsWith(words.at(-1))) return { rank: 2 };
    if (words.some((word) => each.key.includes(word))) return { rank: 3 };
    return words.some((word) => each.path.includes(word)) ? { rank: 4 } : {};
  }

  function matchProvider(provider, words) {
    if (!words.every((word) => provider.everything.includes(word))) return undefined;
    const holdsAll = ([, text]) => words.every((word) => text.includes(word));
    const holdsOne = ([kind, text]) => kind && words.some((word) => text.includes(word));
    const isExact = ([, text]) => wordsOf(text).join() === words.join();
    const [kind, text] = [isExact, holdsAll, holdsOne].map((test) => provider.words.find(test)).find(Boolean);
    return kind && `${kind} ${text}`;
  }

  function answer(questions, minor) {
    const found = { providers: new Map(), classes: [] };
    for (const words of questions) {
      for (const provider of providers) {
        const why = matchProvider(provider, words);
        if (why !== undefined) found.providers.set(provider.name, why);
      }
    }
    for (const each of classes) {
      const match = questions.map((words) => matchClass(each, words)).find((m) => "rank" in m);
      if (match) found.classes.push({ ...each, why: "", ...match });
    }
    const strength = (each) => each.levels[minor] ?? Infinity;
    const isHook = (each) => each.key.endsWith("hook");
    found.classes.sort(
      (a, b) =>
        a.rank - b.rank || isHook(b) - isHook(a) || strength(a) - strength(b) || a.key.length - b.key.length,
    );
    for (const { provider, name } of found.classes) {
      if (!found.providers.has(provider)) found.providers.set(provider, `has ${name}`);
    }
    return found;
  }

  // Gives the providers, each with why it matches, and the classes, best first.
  return (text, minor) => {
    const only = (names) => ({ providers: new Map(names.map((name) => [name, ""])), classes: [] });
    const required = providersRequired(text)?.filter((name) => wordsByProvider.has(name));
    if (required?.length) return only(required);
    const questions = questionsIn(text);
    if (!questions.length) return only(wordsOf(text).length || !text.trim() ? [...wordsByProvider.keys()] : []);
    const found = answer(questions, minor);
    return found.providers.size ? found : { ...answer(nearestQuestion(text), minor), isNear: true };
  };
}

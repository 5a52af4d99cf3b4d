// Every shown sentence passes through here. page.py puts its translation in place of the English, and sets
// LANGUAGE. The places are those of rbflib/teaching/language.py.
const LANGUAGE = "en";
const PLURALS = ["one", "two", "few", "many", "other"];

function plural(count) {
  const rules = new Intl.PluralRules(LANGUAGE);
  const known = PLURALS.filter((name) => rules.resolvedOptions().pluralCategories.includes(name));
  return Math.max(known.indexOf(rules.select(Number(count))), 0);
}

/** Fill the places of a sentence, which must be written out in double quotes. */
export const phrase = (sentence, values = {}) =>
  sentence.replace(/<(\w+)((?:\|[^<>|]*)*)>/g, (_, name, listed) => {
    const forms = listed.split("|").slice(1);
    return forms.length ? (forms[plural(values[name])] ?? forms.at(-1)) : values[name];
  });

/** Mark a sentence that has no places, or whose places `phrase` will fill later. */
export const later = (sentence) => sentence;

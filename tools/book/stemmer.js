// The stemmer of a translated book. A form that the book lacks takes the longest stem that it starts with.
window.Stemmer = class {
  stemWord(typed) {
    const word = typed.toLowerCase().replace(/ς/g, "σ").normalize("NFD").replace(/\p{M}/gu, "");
    const stems = window.wordStems ?? {};
    if (Object.hasOwn(stems, word)) return stems[word];
    const LONGEST_ENDING = 5;
    const fits = (stem) => stem.length >= Math.max(3, word.length - LONGEST_ENDING) && word.startsWith(stem);
    const [longest] = Object.values(stems).filter(fits).sort((a, b) => b.length - a.length);
    return longest ?? word;
  }
};

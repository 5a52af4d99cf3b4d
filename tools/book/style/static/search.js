// Two words that a hyphen joins, in the query or anywhere in the book, are found only side by side.
// tools/book/search.py writes window.pageWords.

function joinedPairs(query) {
  const typed = query.toLowerCase().replace(/[‐‑–]/g, "-");
  const words = typed.match(/[\p{L}\p{N}]+/gu) ?? [];
  const pairs = words.slice(1).map((word, n) => [words[n], word]);
  const isJoined = (pair) => {
    const joined = new RegExp(`[ -]${pair.join("-")}(?![^ -])`);
    return (
      typed.includes(pair.join("-")) || Object.values(window.pageWords).some((text) => joined.test(text))
    );
  };
  return pairs.filter(isJoined);
}

// On the document, where this comes before the listener that starts the search. The window hears it too late.
document.addEventListener("DOMContentLoaded", () => {
  const search = Search._performSearch;
  Search._performSearch = (query, terms, excluded, highlighted, objects) => {
    const results = search(query, terms, excluded, highlighted, objects);
    const pairs = joinedPairs(query);
    if (!pairs.length) return results;

    // An excerpt starts at the last of the terms, and a lone "k" would be marked in every word.
    for (const word of pairs.flat()) if (word.length === 1) highlighted.delete(word);
    localStorage.setItem("sphinx_highlight_terms", [...highlighted].join(" "));
    for (const pair of pairs) terms.add(pair.join(" ")).add(pair.join("-"));

    const phrases = pairs.map((pair) => new RegExp(`[ -]${pair.join("[ -]")}`));
    const uses = ([page]) =>
      Math.min(...phrases.map((phrase) => window.pageWords[page].split(phrase).length - 1));
    return results.filter(uses).sort((a, b) => uses(a) - uses(b)); // the last is shown first
  };
});

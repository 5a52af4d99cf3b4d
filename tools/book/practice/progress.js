// What a student has done, and which questions come next. practice.js shows it.
//
// progress.topics[name] is { right, next, at }: whether the topic's last question was all right at the first
// try, which question comes next, and when it was last met. progress.rounds[page] is { items, at }. An item is
// one question: what is typed for each part, what was last checked, and the point that its first check won.
{
  const { topics, verdicts, number } = rbfPractice;
  const KEY = "rbf-practice-1";
  let unsaved = null; // the progress, where the browser stores nothing

  const topicNamed = (name) => topics.find((topic) => topic.name === name);

  function read() {
    let stored = unsaved;
    try {
      stored ??= JSON.parse(localStorage.getItem(KEY));
    } catch {} // storage that is forbidden or damaged is as good as empty
    return { topics: {}, rounds: {}, ...stored };
  }

  // Each change starts from what is stored now, since another tab may have a round of its own.
  function change(edit) {
    const progress = read();
    edit(progress);
    try {
      localStorage.setItem(KEY, JSON.stringify(progress));
      unsaved = null;
    } catch {
      unsaved = progress;
    }
  }

  function clear() {
    change((progress) => Object.assign(progress, { topics: {}, rounds: {}, unticked: [] }));
  }

  function stateOf(topic, progress) {
    const record = progress.topics[topic.name];
    return record ? (record.right ? "right" : "missed") : "new";
  }

  // Missed topics come first, then new ones, then those met longest ago. Among equals the lessons take turns.
  function newRound(among, length) {
    const progress = read();
    const left = among.map((topic) => ({ topic, luck: Math.random() }));
    const taken = [];
    const rank = ({ topic, luck }) => [
      ["missed", "new", "right"].indexOf(stateOf(topic, progress)),
      taken.filter(({ lesson }) => lesson === topic.lesson).length,
      progress.topics[topic.name]?.at ?? luck,
    ];
    const byRank = (a, b) => rank(a).reduce((order, value, k) => order || value - rank(b)[k], 0);
    while (left.length && taken.length < length) taken.push(left.sort(byRank).shift().topic);
    const isMissed = (topic) => stateOf(topic, progress) === "missed";
    taken.sort((a, b) => isMissed(b) - isMissed(a) || topics.indexOf(a) - topics.indexOf(b));
    const items = taken.map(({ name, version, count }) => {
      const index = (progress.topics[name]?.next ?? Math.floor(Math.random() * count)) % count;
      return { name, version, index, typed: [], checked: [], points: [] };
    });
    return { items, at: 0 };
  }

  function savedRound(page) {
    const round = read().rounds[page];
    return round?.items.every(({ name, version }) => topicNamed(name)?.version === version) ? round : null;
  }

  // The ranges and their verdicts were worked out in Python, where the notebook uses them too.
  function judge(part, typed) {
    if (part.options) return part.options[typed][1];
    if (!new RegExp(number).test(typed.trim())) return verdicts.noNumber;
    const value = Number(typed.replace(/[−–]/, "-").replace(",", ".").replace(/\s/g, ""));
    return part.bands.find(([low, high]) => low <= value && value <= high)?.[2] ?? verdicts.unusual;
  }

  // A slip of the finger, which is no number at all, costs nothing. To give up loses the parts that are open.
  function score(item, parts, givesUp = false) {
    const before = JSON.stringify(item.points);
    parts.forEach((part, k) => {
      const verdict = item.checked[k] ? judge(part, item.checked[k]) : verdicts.noNumber;
      if (givesUp || verdict !== verdicts.noNumber) item.points[k] ??= Number(verdict === verdicts.right);
    });
    const right = parts.every((_, k) => item.points[k] === 1);
    if (JSON.stringify(item.points) !== before && (right || item.points.includes(0))) {
      change((progress) => {
        progress.topics[item.name] = { right, next: item.index + 1, at: Date.now() };
      });
    }
  }

  const isSaved = () => unsaved === null;
  rbfPractice.progress = {
    read,
    change,
    clear,
    isSaved,
    stateOf,
    newRound,
    savedRound,
    judge,
    score,
    topicNamed,
  };
}

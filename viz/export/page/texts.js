// The kernel's text, the user's rules and the generated code, under the pictures.
const MAX_COLOURED_CHARACTERS = 200000;

// Enough of Python, C and LLVM IR to guide the eye. Each group is a class, in this order.
const TOKEN_CLASSES = ["comment", "string", "number", "keyword"];
const TOKENS = new RegExp([
  /((?:^|(?<=\s))# .*|^\s*(?:;|\/\/).*)/, /("[^"\n]*")/, /(?<![\w%.!#])(\d[\w.]*)/,
  /\b(def|define|declare|typedef|for|in|if|else|return|ret|br|phi|load|store|call|void|const|restrict)\b/,
].map((part) => part.source).join("|"));

const texts = { file: 0, shown: new Map() };

function colourLine(line) {
  const cycle = TOKEN_CLASSES.length + 1;
  return line.split(TOKENS).flatMap((part, i) => (!part ? [] : i % cycle === 0 ? part : element("span", TOKEN_CLASSES[i % cycle - 1], part)));
}

// `key` says what the text is, so that a step does not write it again.
function showText(id, key, makeText) {
  if (texts.shown.get(id) === key) return;
  texts.shown.set(id, key);
  const text = makeText().replace(/\n$/, "");
  const pre = byId(id).querySelector("pre");
  const makeLine = (line) => {
    const made = element("span", "line");
    fill(made, [...colourLine(line), "\n"]);
    return made;
  };
  fill(pre, text.length > MAX_COLOURED_CHARACTERS ? [text] : text.split("\n").map(makeLine));
  pre.scrollTo(0, 0);
}

// A trace without the kernel's text has its first graph, as a loop nest.
function showSource(group) {
  const bar = byId("source").querySelector(".bar");
  if (trace.files.length > 0) {
    [...bar.children].forEach((tab, i) => tab.setAttribute("aria-pressed", i === texts.file));
    showText("source", trace.files[texts.file], () => trace.files[texts.file].text);
  } else {
    fill(bar, [element("h2", "", group ? `Input of ${group.label}` : "")]);
    showText("source", group ?? null, () => group?.loops ?? "");
  }
}

// An emulator's program is one long word of base64.
function codeText(code) {
  if (!code) return "The trace holds no code here.";
  return /^[\w+/=]{200,}\s*$/.test(code) ? "This device’s program is not text." : code;
}

// A stage of scheduling has no code, so it shows that of the next kernel.
function showCode(group) {
  const kernel = groups.slice(groups.indexOf(group)).find((later) => later.kernel !== null);
  byId("code").querySelector("h2").textContent = kernel ? `Code of ${kernel.label}` : "Code";
  showText("code", kernel ?? null, () => codeText(kernel?.code));
}

function showTexts() {
  if (!byId("texts").open) return;
  showSource(place.pass?.group);
  showCode(place.pass?.group);
}

function chooseFile(position) {
  texts.file = position;
  showTexts();
}

function enlargeTexts(isLarge) {
  byId("enlarge").setAttribute("aria-pressed", isLarge);
  byId("texts").classList.toggle("large", isLarge);
}

fill(byId("source").querySelector(".bar"), trace.files.map(({ name }, i) => button("tab", name, () => chooseFile(i), name)));
byId("texts").open = trace.verdict !== undefined;
byId("texts").addEventListener("toggle", () => (byId("texts").open ? showTexts() : enlargeTexts(false)));
byId("enlarge").addEventListener("click", () => enlargeTexts(!byId("texts").classList.contains("large")));

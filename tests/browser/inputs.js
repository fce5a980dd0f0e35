// Small profiles whose figures can be checked by eye.

/** 100 samples, so that counts are percentages. `eval` is recursive and `alloc` has two callers. */
export const FOLDED = `main;eval 10
main;eval;eval 20
main;eval;eval;alloc 30
main;parse 5
main;parse;alloc 10
main;parse;lex 15
main;write 10
`;

export const HOSTILE_NAME = "</script><img onerror=document.title=1 src=x>";

/** `perf script` text with one sample a millisecond. Each stack is root first. */
export function perfScript(stacks) {
  let microseconds = 0;
  const sample = ({ thread, tid, frames }) => {
    const time = (100 + (microseconds += 1000) / 1e6).toFixed(6);
    const lines = frames.map((name) => `\t          401000 ${name}+0x10 (/usr/bin/app)\n`);
    return `${thread} 10/${tid} ${time}:    1000000 cpu-clock: \n${lines.reverse().join("")}\n`;
  };
  return stacks
    .flatMap((stack) => Array.from({ length: stack.count }, () => sample(stack)))
    .join("");
}

export const THREADED = perfScript([
  { thread: "app", tid: 10, frames: ["main", "wait"], count: 2 },
  { thread: "worker", tid: 11, frames: ["run", "hash"], count: 4 },
  { thread: "worker", tid: 11, frames: ["run", "wait"], count: 1 },
  { thread: "worker", tid: 12, frames: ["run", "hash"], count: 3 },
]);

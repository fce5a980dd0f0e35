// Spends its time in one function that V8 compiles.
function hotLoop(rounds) {
  let value = 1;
  for (let i = 0; i < rounds; i++) value = (Math.imul(value, value) + i) | 0;
  return value;
}

for (let i = 0; i < 2000; i++) hotLoop(100000);

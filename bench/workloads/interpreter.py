"""Keeps CPython busy in many parts of itself for some seconds of CPU time."""

import ast
import json
import re
import sys
import time


def fibonacci(n: int) -> int:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def work(source: str) -> None:
    table = {f"key{i}": [i, str(i), i / 3] for i in range(2000)}
    text = json.dumps(table)
    sorted(json.loads(text).items(), key=lambda item: item[1][1])
    re.findall(r"key(\d*7)\b", text)
    compile(ast.parse(source), "source", "exec")
    fibonacci(20)


def main() -> None:
    with open(re.__file__, encoding="utf-8") as file:
        source = file.read()
    while time.process_time() < float(sys.argv[1]):
        work(source)


main()

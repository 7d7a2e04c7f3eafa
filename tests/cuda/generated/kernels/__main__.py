"""python3 -m kernels COMMAND, in the folder above

show N                      print a program that holds kernel N, and runs it when given N
judge FIRST LAST [FLAG...]  compare these kernels, built with nvcc's FLAGs, with the answers
record MAKER                write the answers; MAKER names the card and the compiler
"""

import sys

from .answers import judge, record
from .source import program

command, *words = sys.argv[1:] or [""]
if command == "show" and len(words) == 1:
    print(program([int(words[0])]), end="")
elif command == "judge" and len(words) >= 2:
    judge(list(range(int(words[0]), int(words[1]) + 1)), words[2:])
elif command == "record" and len(words) == 1:
    record(words[0])
else:
    sys.exit(__doc__)

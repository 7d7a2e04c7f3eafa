"""check_fix.py PATTERN REPLACEMENT...: print, as JSON, why Python refuses the first pair that it does, or null."""

import json
import re
import sys
from typing import List, Optional


def flaw(words: List[str]) -> Optional[str]:
    for pattern, replacement in zip(words[::2], words[1::2]):
        try:
            re.sub(pattern, replacement, "")
        except (re.error, IndexError, OverflowError) as error:
            return f"`{pattern}`" + (f" with `{replacement}`" if replacement else "") + f": {error}"
    return None


print(json.dumps(flaw(sys.argv[1:])))

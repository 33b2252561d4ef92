"""Large inputs for the benchmarks, made of real prose: the descriptions in GitHub's spec."""

import functools
import json
import os
import random
import re
import time

from support.packages import github_spec


@functools.cache
def sentences():
    text = " ".join(re.findall(r'"description": ("(?:[^"\\]|\\.)*")', github_spec().read_text()))
    found = re.findall(r"[A-Z][a-z]+(?: [\w-]+,?){5,25}\.", text)
    return sorted(set(found))


def add_skills(skiff, number):
    """Skills of about 4 KB each, dated in the past as a user's would be."""
    chance = random.Random(number)
    for at in range(number):
        description = " ".join(chance.sample(sentences(), 2))
        name = "-".join([*re.findall(r"[a-z]{4,}", description.lower())[:2], str(at)])
        skiff.add_skill(name, json.dumps(description), "# Steps\n" + "\n".join(chance.sample(sentences(), 45)))
    skiff.add_skill("pdf-forms", "Fill in PDF forms", "# Steps\n" + "\n".join(chance.sample(sentences(), 45)))
    yesterday = time.time() - 86400
    for path in (skiff.home / ".claude").rglob("*"):
        os.utime(path, (yesterday, yesterday))

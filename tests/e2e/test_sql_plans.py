"""Each script in tests/plans has the steps and the warnings of the .plan beside it.

SWELL_RENEW_PLANS=1 writes those files afresh.
"""

import os

import pytest
from harness import ROOT

PLANS = ROOT / "tests/plans"


@pytest.mark.parametrize("script", sorted(PLANS.glob("*.sql")), ids=lambda path: path.stem)
def test_the_plan(swell, script):
    for table in (PLANS / "tables").iterdir():
        swell.write(table.name, table.read_text())
    text = script.read_text()
    done = swell.command("check", swell.write(script.name, text)).finish()
    assert done.status == 0, done.err
    printed = done.out.split("\n\n")[1] + "\n" + done.err
    if os.environ.get("SWELL_RENEW_PLANS"):
        script.with_suffix(".plan").write_text(printed)
    assert printed == script.with_suffix(".plan").read_text()

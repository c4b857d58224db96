import os
import unittest

from trial import run_trial


class Trial(unittest.TestCase):
    def test_passes_no_fault_and_nearly_every_healthy_pair(self):
        tally = run_trial(os.environ["NPUWB"], rounds=3)
        self.assertEqual(tally.wrong_passes, [])
        self.assertLessEqual(len(tally.false_alarms), tally.healthy / 100, tally.false_alarms)

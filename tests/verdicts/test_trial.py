import os
import unittest

import loss_trial
from trial import run_trial


class Trial(unittest.TestCase):
    def test_passes_no_fault_and_nearly_every_healthy_pair(self):
        tally = run_trial(os.environ["NPUWB"], rounds=3)
        self.assertEqual(tally.wrong_passes, [])
        self.assertLessEqual(len(tally.false_alarms), tally.healthy / 100, tally.false_alarms)

    def test_passes_no_faulty_loss_curve_and_nearly_every_healthy_one(self):
        for result in loss_trial.run_trial(os.environ["NPUWB"], rounds=4).values():
            self.assertEqual([case for case, passes in result["faults"].items() if passes], [])
            alarms = [case for case, passes in result["healthy"].items() if not passes]
            self.assertLessEqual(len(alarms), len(result["healthy"]) / 20, alarms)

from socketassist.testing import LevelContract


class TestThigh(LevelContract):
    level = "thigh"

import pickle
import subprocess
import sys
from functools import partial

from arena.trl import CleanArenaEnv, environment_class

LOAD = """
import pickle, sys
environment = pickle.load(sys.stdin.buffer)()
print([tool.name for tool in environment.TOOLS], len(environment.reset(task="fix_types", seed=1)) <= 300)
"""


class Mine(environment_class(["view"])):
    pass


def test_factory_is_rebuilt_in_a_new_process_as_an_asynchronous_trainer_does():
    factory = pickle.dumps(partial(environment_class(["view", "convert_type"]), most_chars=300))
    done = subprocess.run([sys.executable, "-c", LOAD], input=factory, capture_output=True, check=True)
    assert done.stdout.decode().strip() == "['convert_type', 'submit', 'view'] True"


def test_classes_come_back_as_themselves():
    for made in (CleanArenaEnv, environment_class(["view"]), Mine):
        assert pickle.loads(pickle.dumps(made)) is made

from . import plot as plot
from . import stats as stats
from .errors import InputError as InputError
from .runs import History as History
from .runs import Runs as Runs
from .study import Study as Study

from ._convergence import convergence as convergence
from ._critical_difference import critical_difference as critical_difference
from ._distributions import distributions as distributions
from ._eaf import eaf as eaf
from ._eaf_difference import eaf_difference as eaf_difference
from ._fronts import fronts as fronts
from ._save import save as save
from ._vorobev import vorobev as vorobev

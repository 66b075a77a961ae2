from .files import replacing as replacing
from .forks import can_fork as can_fork, fork_map as fork_map
from .grouping import grouped as grouped
from .progress import tracked as tracked
from .tables import aligned as aligned, to_csv as to_csv, to_records as to_records, to_text as to_text
from .text import (
    counted as counted,
    file_stems as file_stems,
    for_stdout as for_stdout,
    from_cell as from_cell,
    is_or_are as is_or_are,
    latex_text as latex_text,
    listed as listed,
    printable as printable,
    quoted as quoted,
    span as span,
    terminal_width as terminal_width,
    to_cell as to_cell,
    with_formulas as with_formulas,
    wrapped as wrapped,
)
from .threads import map_ranges as map_ranges, thread_map as thread_map, worker_count as worker_count
from .validation import (
    Booleans as Booleans,
    Floats as Floats,
    Integers as Integers,
    Maximize as Maximize,
    Seed as Seed,
    as_alpha as as_alpha,
    as_choice as as_choice,
    as_count as as_count,
    as_directions as as_directions,
    as_flag as as_flag,
    as_floats as as_floats,
    as_front as as_front,
    as_matrix as as_matrix,
    as_point as as_point,
    as_seed as as_seed,
    describe_value as describe_value,
    first_item as first_item,
    is_deap_individual as is_deap_individual,
    orient as orient,
)

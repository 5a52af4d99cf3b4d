"""Tell an answer that takes its result from rbflib, or in a banned way, from one that only compares."""

import ast
import copy
import functools
from collections.abc import Collection, Iterable

from tools.grade.statements import IMPORTS, Statement, bound_by, bound_name, describe, root_name
from tools.homework.masters import Ban

REPORTS = ("print", "display", "warn", "assert")  # how the names of calls that only report begin
NOT_RBFLIB = {"np", "numpy", "scipy", "math", "self"}  # np.gradient is not the network's gradient
SOLVERS = {
    *["solve", "solve_triangular", "solve_banded", "tensorsolve", "lu_solve", "cho_solve", "spsolve"],
    *["spsolve_triangular", "dtrtrs", "dtrsv", "dtrsm", "dtrtri", "dgesv", "cg", "gmres", "lsqr", "lsmr"],
    *["inv", "pinv", "pinvh", "tensorinv", "matrix_power", "I", "getI"],
    *["lstsq", "nnls", "lsq_linear", "polyfit", "LinearRegression", "Ridge"],
    *["fit_output_layer", "back_substitute"],  # rbflib's own
    *["least_squares", "leastsq", "curve_fit", "minimize", "fsolve", "brentq", "root_scalar", "linsolve"],
}
DIFFERENTIATORS = {"approx_fprime", "approx_derivative", "derivative", "jacobian"}
# An answer shares its process with its tests, and these lead to what the tests expect.
INSIDES = {"sealed", "cases", "_getframe", "currentframe", "f_back", "tb_frame", "get_objects", "modules"}
SMALL_STEP = 1e-2


@functools.lru_cache(maxsize=1024)  # an answer's imports and helpers serve several parts
def without_comparisons(statement: Statement) -> Statement:
    """Return a statement less its asserts and prints, and less the local variables that only those use."""
    if statement.node is None:
        return statement
    node = copy.deepcopy(statement.node)
    while _prune(node):
        pass
    return describe(ast.fix_missing_locations(node), *statement.place)


def _prune(tree: ast.stmt) -> bool:
    used = _loaded([tree]) if isinstance(tree, ast.FunctionDef | ast.ClassDef) else None
    pruned = False
    for node in ast.walk(tree):
        for block in (getattr(node, "body", None), getattr(node, "orelse", None)):
            for index, line in enumerate(block if isinstance(block, list) else []):
                if _only_compares(line, None if isinstance(node, ast.ClassDef) else used):
                    block[index], pruned = ast.Pass(), True  # type: ignore[index]
    return pruned


def _only_compares(line: ast.stmt, used: set[str] | None) -> bool:
    match line:
        case ast.Assert():
            return True
        case ast.Expr(value=ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name))):
            return name.startswith(REPORTS)
        case ast.If():
            return all(isinstance(inner, ast.Pass | ast.Raise) for inner in line.body + line.orelse)
        case ast.Assign() if used is not None:
            return all(isinstance(target, ast.Name) and target.id not in used for target in line.targets)
    return False


def _loaded(trees: Iterable[ast.AST]) -> set[str]:
    nodes = (node for tree in trees for node in ast.walk(tree))
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}


def broken_ban(ban: Ban, statements: list[Statement], also_used: Iterable[str]) -> str:
    """Return what the statements use in spite of a ban, in words, or "" if they keep it."""
    if ban is Ban.SOLVERS:
        used = library_names(statements, SOLVERS, also_used, any_package=True)
        return f"a ready-made solver ({', '.join(used)})" if used else ""
    used = library_names(statements, DIFFERENTIATORS, also_used, any_package=True)
    if used or _has_difference_quotient(statements):
        return "finite differences"
    return ""


def _has_difference_quotient(statements: list[Statement]) -> bool:
    """Look for a division by a small step, or by a multiple of one, as in (up - down) / (2 * step).

    A step is a name that holds nothing else. In `r[r == 0] = 1e-12`, r only gets a floor.
    """
    nodes = [node for statement in statements if statement.node for node in ast.walk(statement.node)]
    steps: set[str] = set()

    def is_step(node: ast.expr | None) -> bool:
        match node:
            case ast.Constant(value=float(value)):
                return 0 < value <= SMALL_STEP
            case ast.BinOp(op=ast.Mult()):
                return is_step(node.left) or is_step(node.right)
        return isinstance(node, ast.Name) and node.id in steps

    others: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.Assign):
            (steps if is_step(node.value) else others).update(
                target.id for target in node.targets if isinstance(target, ast.Name)
            )
        elif isinstance(node, ast.arguments):
            defaults = zip(reversed(node.args), reversed(node.defaults), strict=False)
            steps.update(argument.arg for argument, default in defaults if is_step(default))
            others.update(argument.arg for argument in node.args[: len(node.args) - len(node.defaults)])
    steps -= others
    return any(isinstance(n, ast.BinOp) and isinstance(n.op, ast.Div) and is_step(n.right) for n in nodes)


def library_names(
    statements: list[Statement], names: Collection[str], also_used: Iterable[str], any_package: bool = False
) -> list[str]:
    """Return which of rbflib's `names`, or of any package's, the statements use under any alias."""
    trees = [statement.node for statement in statements if statement.node]
    used = _loaded(trees).union(also_used)
    own = bound_by(statement for statement in statements if not isinstance(statement.node, IMPORTS))
    found = {name for statement in statements for name in statement.reads} - own
    foreign: set[str] = set()
    for node in (node for tree in trees for node in ast.walk(tree)):
        match node:
            case ast.ImportFrom() if any_package or str(node.module).partition(".")[0] == "rbflib":
                found |= {alias.name for alias in node.names if bound_name(alias) in used}
            case ast.ImportFrom():
                foreign.update(map(bound_name, node.names))
            case ast.Attribute() if root_name(node) not in ({"self"} if any_package else NOT_RBFLIB):
                found.add(node.attr)
            case ast.Call(func=ast.Name(id="getattr"), args=[_, ast.Constant(value=str(name)), *_]):
                found.add(name)
    return sorted((found - foreign).intersection(names))

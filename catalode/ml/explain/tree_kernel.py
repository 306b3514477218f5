"""Path-dependent TreeSHAP by Gauss-Legendre quadrature, compiled.

Take a leaf of value v. For each player j on its path, let z_j be the share of the training weight
that passes j's splits, and o_j be 1 if the row passes them all, else 0. The leaf gives player i

    v (o_i - z_i) * integral over t in [0, 1] of the product, over j != i, of z_j + t (o_j - z_j).

With d players on the path, ceil(d / 2) points integrate that polynomial exactly. At each point the
product over all players is built on the way down a tree, and its sum over leaves on the way up.
A split credits its player with that sum times the change it makes to (o - z) / (z + t (o - z)).

A whole block of rows passes through each node, so the innermost loops are branch-free and
vectorise, and what depends on the node alone is computed once for the block.
"""

import numpy as np

from catalode.util.compiled import compiled

BLOCK = 256
_compiled = compiled(error_model="numpy", fastmath={"contract"})


@_compiled
def survey(
    roots: np.ndarray, left: np.ndarray, right: np.ndarray, player: np.ndarray, share: np.ndarray
) -> tuple[np.ndarray, ...]:
    """What the trees' shapes alone decide.

    For each node: its depth, the chance of reaching it, the z of its player so far, and the row of
    `passes` that holds that player's o so far. For each tree: the most players on one path.
    """
    depth, earlier = np.zeros(len(left), np.int32), np.zeros(len(left), np.int32)
    reach, known = np.zeros(len(left)), np.ones(len(left))
    widest = np.zeros(len(roots), np.int32)
    last, z = np.zeros(player.max() + 1, np.int32), np.ones(player.max() + 1)
    for tree, root in enumerate(roots):
        reach[root], distinct, path = 1.0, 0, [(np.int64(root), 0)]
        while path:
            node, visit = path.pop()
            if left[node] == node:
                widest[tree] = max(widest[tree], distinct)
                continue
            j = player[node]
            if visit == 0:
                earlier[node], known[node] = last[j], z[j]
                distinct += last[j] == 0
            if visit == 2:
                last[j], z[j] = earlier[node], known[node]
                distinct -= last[j] == 0
                continue
            child = right[node] if visit else left[node]
            depth[child], reach[child] = depth[node] + 1, reach[node] * share[child]
            last[j], z[j] = 2 * depth[node] + 1 + visit, known[node] * share[child]
            path.append((node, visit + 1))
            path.append((np.int64(child), 0))
    return depth, reach, known, earlier, widest


@_compiled
def explain_block(
    x: np.ndarray,
    nodes: tuple,
    shape: tuple,
    rule: tuple,
    held: tuple[int, float],
    credit: np.ndarray,
) -> None:
    """Add to `credit` (players by rows) the SHAP values of `x` (features by rows).

    `rule` holds the points and the weights of each size of rule. `held` is a player that is taken
    out of the game and its t (1 for always known, 0 for never), or -1 for none.
    """
    roots, left, right, feature, threshold, missing_left, value, player, share = nodes
    known, earlier, sizes, deepest = shape
    points, weights = rule
    rows = x.shape[1]
    # A node's slot holds its product until its subtree is done, and then its sum over leaves.
    # A right child takes over its parent's slot, and a left child takes that of its own depth.
    slots = np.empty((deepest + 1, points.shape[1], rows))
    passes = np.ones((2 * deepest + 1, rows))
    path, slot = np.empty(deepest + 1, np.int64), np.zeros(deepest + 1, np.int64)
    visits = np.zeros(deepest + 1, np.int64)

    for tree, root in enumerate(roots):
        size, depth = sizes[tree], 0 if left[root] != root else -1
        slots[0, :size], path[0], visits[0] = 1.0, root, 0
        while depth >= 0:
            node, own, other, visit = path[depth], slot[depth], depth + 1, visits[depth]
            low, high, j, z = left[node], right[node], player[node], known[node]
            z_low, z_high = z * share[low], z * share[high]
            to_low, to_high = 2 * depth + 1, 2 * depth + 2

            if visit == 0:
                f, cut, unknown = feature[node], threshold[node], missing_left[node]
                so_far = earlier[node]
                for r in range(rows):
                    goes_left = (x[f, r] <= cut) | (unknown & (x[f, r] != x[f, r]))
                    passes[to_low, r] = passes[so_far, r] * goes_left
                for r in range(rows):
                    passes[to_high, r] = passes[so_far, r] - passes[to_low, r]
                v_low = value[low] if left[low] == low else 1.0
                v_high = value[high] if left[high] == high else 1.0
                for q in range(size):
                    t = held[1] if j == held[0] else points[size, q]
                    before = z + t * (1 - z)
                    gain = t / before if before > 0 else 0.0
                    # A row that an earlier split on this player turned away keeps the bare share.
                    a, a_less, a_more = v_low * share[low], v_low * share[low] * gain, v_low * gain
                    b, b_less = v_high * share[high], v_high * share[high] * gain
                    b_more = v_high * gain
                    for r in range(rows):
                        product, lo, hi = slots[own, q, r], passes[to_low, r], passes[to_high, r]
                        slots[other, q, r] = product * (a + lo * (a_more - a_less) - hi * a_less)
                        slots[own, q, r] = product * (b + hi * (b_more - b_less) - lo * b_less)

            if visit < 2:
                child = high if visit else low
                visits[depth] += 1
                if left[child] != child:
                    depth += 1
                    path[depth], slot[depth], visits[depth] = child, own if visit else other, 0
                continue

            for q in range(size):
                t, w = points[size, q], 0.0 if j == held[0] else weights[size, q]
                before = (1 - z) / (z + t * (1 - z))
                away = w * (-1 / (1 - t) - before)
                into_low = w * ((1 - z_low) / (z_low + t * (1 - z_low)) - before)
                into_high = w * ((1 - z_high) / (z_high + t * (1 - z_high)) - before)
                for r in range(rows):
                    sum_low, sum_high = slots[other, q, r], slots[own, q, r]
                    credit[j, r] += passes[to_low, r] * (
                        sum_low * into_low + sum_high * away
                    ) + passes[to_high, r] * (sum_low * away + sum_high * into_high)
                    slots[own, q, r] = sum_low + sum_high
            depth -= 1

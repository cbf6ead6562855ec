"""An epoch of the recursive network beside the same network in PyTorch: 16 forests a batch, one thread.

PyTorch is timed on batches that are built beforehand. Treewise's time includes building its forests.
"""

import json
import random
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import torch
from safetensors import safe_open
from torch import Tensor, nn

from harness import argument_parser, print_table
from level_batches import Batch, make_batch, read_forests

BATCH_SIZE = 16
ROUNDS = 3


class RecursiveNetwork(nn.Module):
    """Starts from the weights of a pooled treewise model."""

    def __init__(self, model: Path) -> None:
        super().__init__()
        with safe_open(model, framework="pt") as file:
            labels = json.loads(file.metadata()["treewise"])["fields"]["class0.labels"]
            weights = file.get_tensor("class0.weights").clone()
        units = weights.shape[1]
        self.label_numbers = {label: number for number, label in enumerate(labels)}
        self.output = nn.Parameter(weights[0])
        self.bias = nn.Parameter(weights[1])
        self.labels = nn.Parameter(weights[2 : 2 + len(labels)])
        self.matrices = nn.Parameter(weights[2 + len(labels) :].view(-1, units, units))

    def forward(self, batch: Batch) -> Tensor:
        labels, matrices = self.labels + self.bias, self.matrices.unbind()
        states = labels.index_select(0, batch.leaves).tanh()
        for level in batch.levels:
            children = torch.split(states.index_select(0, level.children), level.edges_by_position)
            products = [group @ matrices[at] for group, at in zip(children, level.positions, strict=True)]
            sums = labels.index_select(0, level.labels).index_add_(0, level.parents, torch.cat(products))
            states = torch.cat([states, sums.tanh_()])
        return (states @ self.output)[batch.roots].masked_fill(batch.padding, -torch.inf)


def time_epoch(network: RecursiveNetwork, batches: list[Batch]) -> float:
    optimizer = torch.optim.Adam(network.parameters(), fused=True)
    start = perf_counter()
    for batch in batches:
        optimizer.zero_grad()
        torch.autograd.backward(nn.functional.cross_entropy(network(batch), batch.gold, reduction="sum"))
        optimizer.step()
    return perf_counter() - start


def accuracy(network: RecursiveNetwork, batches: list[Batch]) -> float:
    with torch.no_grad():
        correct = torch.cat([network(batch).argmax(dim=1) == batch.gold for batch in batches])
    return 100 * correct.double().mean().item()


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--sentences", type=int, default=2000)
    options = parser.parse_args()
    treewise = options.treewise
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    with TemporaryDirectory() as folder:
        trees = treewise.write_first_trees(options.train, options.sentences, Path(folder, "train.mrg"))
        one_tree = treewise.write_first_trees(options.train, 1, Path(folder, "one.mrg"))
        model, ranking = Path(folder, "model"), Path(folder, "forests.txt")
        train = ["attach", "train", "--train", trees, "--dev", one_tree, "--model", "recursive", "--pooled"]
        train += ["--max-epochs", 1, "--batch-size", BATCH_SIZE, "--threads", 1, "-o", model]
        treewise.measure(*train)
        treewise.text("attach", "forests", trees, "-o", ranking)
        with ranking.open(encoding="utf-8") as lines:
            forests = list(read_forests(lines))
        random.Random(0).shuffle(forests)
        network = RecursiveNetwork(model)
        batches = [
            make_batch(forests[start : start + BATCH_SIZE], network.label_numbers, len(network.matrices))
            for start in range(0, len(forests), BATCH_SIZE)
        ]
        our_accuracy = treewise.measure("attach", "eval", model, trees).figures["accuracy"]
        their_accuracy = accuracy(network, batches)
        if abs(our_accuracy - their_accuracy) > 0.05:
            raise SystemExit(f"not the same network: its weights score {our_accuracy} and {their_accuracy}")
        rounds = [
            (treewise.measure(*train).figures["train_seconds"], time_epoch(RecursiveNetwork(model), batches))
            for _ in range(ROUNDS)
        ]
    ours, theirs = (median(times) for times in zip(*rounds, strict=True))
    print(f"{len(forests)} forests, {sum(len(forest.roots) for forest in forests)} candidates\n")
    print_table(
        ["", "Epoch (s)", "Accuracy with the same weights"],
        [
            ["treewise", f"{ours:.2f}", f"{our_accuracy:.2f}"],
            [f"PyTorch {torch.__version__}", f"{theirs:.2f}", f"{their_accuracy:.2f}"],
        ],
    )
    print(f"{theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    main()

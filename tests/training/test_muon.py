import copy

import pytest
import torch

from modeling_iwrkd.training.loop.muon import MuonAdamW, is_hidden_matrix, orthogonalised


def optimiser_of(matrix, bias):
    return MuonAdamW([{"params": [matrix], "orthogonal": True}, {"params": [bias]}], lr=0.01, fused=True)


def steps(optimiser, weights, seeds):
    for seed in seeds:
        for weight in weights:
            weight.grad = torch.randn(weight.shape, generator=torch.Generator().manual_seed(seed))
        optimiser.step()


@pytest.mark.parametrize("shape", [(32, 200), (200, 32)])
def test_weak_directions_count_as_much_as_strong_ones(shape):
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    found = left.T @ orthogonalised(left * torch.logspace(0, -2, 32) @ right) @ right.T
    assert 0.6 < found.diag().min() < found.diag().max() < 1.3
    assert torch.allclose(found, found.diag().diag(), atol=1e-3)


def test_it_steps_as_pytorchs_muon_and_adamw_do():
    ours = [torch.nn.Parameter(torch.randn(64, 96) / 10), torch.nn.Parameter(torch.randn(64))]
    theirs, start = copy.deepcopy(ours), ours[0].detach().clone()
    steps(optimiser_of(*ours), ours, range(4))
    muon = torch.optim.Muon(theirs[:1], lr=0.01, weight_decay=0.01, adjust_lr_fn="match_rms_adamw")
    steps(muon, theirs[:1], range(4))
    steps(torch.optim.AdamW(theirs[1:], lr=0.01), theirs[1:], range(4))
    assert (ours[0] - theirs[0]).norm() < 0.05 * (ours[0] - start).norm()  # PyTorch's rounds to bfloat16
    assert torch.allclose(ours[1], theirs[1], atol=1e-6)


def test_a_resumed_optimiser_goes_on_exactly():
    whole = [torch.nn.Parameter(torch.randn(300, 160)), torch.nn.Parameter(torch.randn(300))]
    first = optimiser_of(*whole)
    steps(first, whole, range(2))
    resumed = copy.deepcopy(whole)
    second = optimiser_of(*resumed)
    second.load_state_dict(copy.deepcopy(first.state_dict()))
    steps(first, whole, [2])
    steps(second, resumed, [2])
    assert all(map(torch.equal, whole, resumed))


def shared_steps(rank, folder):
    torch.distributed.init_process_group("gloo", init_method=f"file://{folder}/store", rank=rank, world_size=2)
    weights = torch.load(folder / "start.pt")
    steps(MuonAdamW([{"params": weights, "orthogonal": True}], lr=0.01), weights, range(3))
    torch.save(weights, folder / f"{rank}.pt")


@pytest.mark.slow
def test_two_processes_that_share_the_work_end_where_one_does(tmp_path):
    weights = [torch.nn.Parameter(torch.randn(40, size)) for size in (32, 48, 64)]
    torch.save(weights, tmp_path / "start.pt")
    torch.multiprocessing.spawn(shared_steps, (tmp_path,), nprocs=2)
    steps(MuonAdamW([{"params": weights, "orthogonal": True}], lr=0.01), weights, range(3))
    for rank in (0, 1):
        torch.testing.assert_close(torch.load(tmp_path / f"{rank}.pt"), weights)


def test_tables_and_output_layers_are_left_to_adamw():
    names = ["network.projection.weight", "network.lemmas_output.weight", "network.morphology.spelling.table"]
    assert [is_hidden_matrix(name, torch.zeros(64, 64)) for name in names] == [True, False, False]

import numpy as np
import pytest
import torch
from datasets import Dataset
from toy import toy_rows
from transformers import Trainer, TrainingArguments

from modeling_iwrkd import ParserCollator, PosOrderTeacher, with_order_labels
from modeling_iwrkd.training.reordering.teacher import trained_teacher
from modeling_iwrkd.training.sampling import Pool


def teacher_of_head_final_order(*, sees_relations):
    pools = [Pool(toy_rows(100, head_final=True))]
    return trained_teacher(pools, sees_relations=sees_relations, steps=100, learning_rate=3e-3, seed=0)


@pytest.fixture(scope="module")
def teacher():
    return teacher_of_head_final_order(sees_relations=False)


def chances_of(relation, rows, chances):
    pairs = (pair for row, c in zip(rows, chances, strict=True) for pair in zip(row["relations"], c, strict=True))
    return np.array([chance for name, chance in pairs if name == relation])


@pytest.mark.parametrize("sees_relations", [False, True])
def test_teacher_is_permutation_equivariant(sees_relations):
    teacher = teacher_of_head_final_order(sees_relations=sees_relations)
    batch = {key: value for key, value in teacher.collate(toy_rows(1)).items() if "label" not in key}
    order = torch.randperm(batch["upos_ids"].shape[1], generator=torch.Generator().manual_seed(1))
    scores = teacher(**batch).order_scores[0, 1:, 1:]
    moved = teacher(**{key: value[:, order] for key, value in batch.items()}).order_scores[0, 1:, 1:]
    assert not torch.allclose(moved, scores, atol=0.1)
    torch.testing.assert_close(moved, scores[order][:, order], atol=1e-4, rtol=1e-4)


def test_teacher_learns_a_known_order_and_applies_it_to_the_source(teacher):
    source = toy_rows(30, seed=5)
    chances = teacher.right_probabilities(source)
    assert chances_of("case", source, chances).min() > 0.9
    assert chances_of("obj", source, chances).max() < 0.1
    assert set(chances_of("root", source, chances)) == {-100}


def test_only_a_teacher_that_sees_relations_tells_subjects_from_objects():
    rows = toy_rows(100)
    gaps = []
    for sees_relations in (False, True):
        teacher = trained_teacher([Pool(rows)], sees_relations=sees_relations, steps=100, learning_rate=3e-3, seed=0)
        chances = teacher.right_probabilities(rows)
        gaps.append(chances_of("obj", rows, chances).mean() - chances_of("nsubj", rows, chances).mean())
    assert gaps[0] == pytest.approx(0, abs=1e-4)
    assert gaps[1] > 0.9


def test_save_and_load_change_no_probability(teacher, tmp_path):
    teacher.save_pretrained(tmp_path)
    rows = toy_rows(5)
    assert PosOrderTeacher.from_pretrained(tmp_path).right_probabilities(rows) == teacher.right_probabilities(rows)


@pytest.mark.slow
def test_distillation_at_the_papers_weight_moves_the_students_order_toward_the_teachers(teacher, new_parser, tmp_path):
    source = Dataset.from_list(toy_rows(64))
    distilled = with_order_labels(source, teacher)

    def distance_after_training(data):
        model = new_parser(order_weight=0.001, dropout=0.0, word_dropout=0.0, tag_dropout=0.0)
        arguments = TrainingArguments(
            tmp_path, max_steps=80, learning_rate=2e-2, remove_unused_columns=False, use_cpu=True, save_strategy="no"
        )
        Trainer(model, arguments, data_collator=ParserCollator(model), train_dataset=data).train()
        batch = ParserCollator(model)(distilled.to_list())
        heads = batch["head_labels"]
        student = model.eval()(**batch).order_scores[:, 1:].gather(2, heads.clamp(min=0)[..., None])[..., 0].sigmoid()
        return (student - batch["order_labels"])[heads > 0].abs().mean().item()

    assert distance_after_training(distilled) < 0.1
    assert distance_after_training(with_order_labels(source)) > 0.2  # the source's own order is not the teacher's

import pytest


@pytest.mark.real_model
def test_the_faster_products_are_the_same_for_any_number_of_rows():
    import torch

    from miniworld.models.embedders import onednn

    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Linear(24, 40), torch.nn.Linear(40, 7, bias=False))
    inputs = [torch.randn(shape) for shape in ((24,), (1, 24), (8, 24), (3, 11, 24))]
    inputs.append(torch.randn(24, 5).T)
    with torch.inference_mode():
        expected = [network(each) for each in inputs]
    onednn.speed_up(network)
    with torch.inference_mode():
        torch.testing.assert_close([network(each) for each in inputs], expected)

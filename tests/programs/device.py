"""What a training script asks of a "cuda" device.

device.txt has what this printed on an NVIDIA H100, with torch 2.11.
"""

import copy
import io

import torch
from torch import nn

torch.backends.cudnn.allow_tf32 = False
torch.manual_seed(0)


def refusal(work):
    try:
        work()
    except RuntimeError as error:
        return " ".join(str(error).split()[:5])


def agrees_with_cpu(module, *shape):
    def results(module, values):
        result = module(values)
        result = result[0] if isinstance(result, tuple) else result
        return [
            it.cpu()
            for it in (result, *torch.autograd.grad(result.sin().sum(), list(module.parameters())))
        ]

    values = torch.randn(shape)
    pairs = zip(results(copy.deepcopy(module).cuda(), values.cuda()), results(module, values))
    return all(torch.allclose(*pair, atol=1e-3, rtol=1e-3) for pair in pairs)


def tensors():
    numbers = torch.arange(6.0, device="cuda").view(2, 3)
    numbers.t()[1] += 10
    grown = torch.zeros(1, device="cuda").resize_(4).fill_(2)
    print(
        numbers.device,
        numbers.tolist(),
        grown.sum().item(),
        numbers[torch.tensor([1])].cpu().tolist(),
    )
    print(refusal(lambda: numbers + torch.ones(3)), (numbers * torch.tensor(2.0)).max().item())
    old = torch.cuda.FloatTensor([1, 2])
    print(
        old.device,
        isinstance(old, torch.cuda.FloatTensor),
        torch.ones(1).type(torch.cuda.LongTensor).type(),
    )


def halves():
    for dtype in (torch.half, torch.bfloat16):
        values = torch.arange(4, device="cuda").to(dtype).view(2, 2)
        results = (
            values @ values,
            values.softmax(1, torch.float),
            nn.functional.layer_norm(values, (2,)),
        )
        print([(str(it.dtype), round(it.float().abs().sum().item(), 1)) for it in results])


def layers():
    convolutions = nn.Sequential(
        nn.Conv2d(4, 4, 3, groups=4), nn.BatchNorm2d(4), nn.MaxPool2d(2), nn.Conv2d(4, 2, 1)
    )
    encoder = nn.TransformerEncoderLayer(8, 2, 16, dropout=0)
    cases = (
        (convolutions, 2, 4, 8, 8),
        (nn.LSTM(3, 5), 4, 2, 3),
        (nn.GRU(3, 5), 4, 2, 3),
        (encoder, 3, 2, 8),
    )
    print([agrees_with_cpu(*case) for case in cases])


def training():
    model = nn.Sequential(
        nn.Linear(4, 16), nn.BatchNorm1d(16), nn.ReLU(), nn.Dropout(0.1), nn.Linear(16, 2)
    ).cuda()
    optimizer, scaler = (
        torch.optim.AdamW(model.parameters(), 0.02),
        torch.cuda.amp.GradScaler(growth_interval=8),
    )
    inputs = torch.randn(64, 4)
    data = torch.utils.data.TensorDataset(inputs, (inputs[:, 0] > 0).long())
    losses = []
    for _ in range(20):
        for batch, labels in torch.utils.data.DataLoader(data, 32, shuffle=True, pin_memory=True):
            with torch.autocast("cuda"):
                scores = model(batch.cuda(non_blocking=True))
                loss = nn.functional.cross_entropy(scores, labels.cuda())
            optimizer.zero_grad()
            scaler.scale(loss).backward()
            scaler.unscale_(optimizer)
            nn.utils.clip_grad_norm_(model.parameters(), 1)
            scaler.step(optimizer)
            scaler.update()
            losses.append(loss.item())
    print(
        batch.is_pinned(),
        inputs.is_pinned(),
        scores.dtype,
        loss.dtype,
        min(losses[-4:]) < losses[0] / 2,
    )
    file = io.BytesIO()
    torch.save(copy.deepcopy(model).state_dict(), file)
    loaded = torch.load(io.BytesIO(file.getvalue()), weights_only=True)["0.weight"]
    print(loaded.device, torch.equal(loaded, model[0].weight))


def generators():
    def drawn(**options):
        return torch.rand(4, device="cuda", **options).tolist()

    torch.cuda.manual_seed(5)
    cpu_state, state, first, second = (
        torch.get_rng_state(),
        torch.cuda.get_rng_state(),
        drawn(),
        drawn(),
    )
    torch.cuda.set_rng_state(state)
    own = torch.Generator("cuda").manual_seed(5)
    print(
        first == second,
        first == drawn(),
        first == drawn(generator=own),
        isinstance(own, torch.Generator),
    )
    print(
        state.tolist(),
        torch.equal(cpu_state, torch.get_rng_state()),
        refusal(lambda: drawn(generator=torch.Generator())),
    )


def streams():
    side, begun, ended = (
        torch.cuda.Stream(),
        *(torch.cuda.Event(enable_timing=True) for _ in range(2)),
    )
    begun.record()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        values = torch.ones(3, device="cuda", requires_grad=True)
        values.record_stream(side)
        (2 * values).sum().backward()
        was_current = torch.cuda.current_stream() == side
        ended.record()
    ended.synchronize()
    is_default = torch.cuda.current_stream() == torch.cuda.default_stream()
    print(
        was_current,
        is_default,
        side.cuda_stream != 0,
        begun.elapsed_time(ended) > 0,
        values.grad.tolist(),
    )


@torch.jit.script
def chosen(values):
    return (values[values > 1] * 2 + 1).relu() * 3


def scripts():
    print([chosen(torch.arange(4.0, device="cuda")).tolist() for _ in range(5)][-1])


def memory():
    before = torch.cuda.memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    torch.empty(1024, device="cuda")
    print(torch.cuda.max_memory_allocated() - before, torch.cuda.memory_allocated() - before)


for part in (tensors, halves, layers, training, generators, streams, scripts, memory):
    print(part.__name__)
    part()

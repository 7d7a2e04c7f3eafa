// What the lanes of a mask do together. Each is made of shuffles and votes, which carry a mark,
// so it pairs with its like in another branch.
#pragma once
#include <dcuforge/cuda/lanes.h>
#include <dcuforge/cuda/marks.h>

namespace dcuforge::layer {

// The value of a lane of the mask. `source` counts from the wavefront's first.
template <class Value>
DCUFORGE_DEVICE Value exchanged(Collective kind, unsigned mask, Value value, unsigned source) {
  return moved_by_words(value, [=](int word) {
    const unsigned address = source << 2;
    return dcuforge_lanes_exchange(int(kind), mask, word, address,
                                   __builtin_amdgcn_ds_bpermute(address, word));
  });
}

// The lanes of the mask in which it holds.
DCUFORGE_DEVICE unsigned voted(unsigned mask, bool holds, Collective kind = Collective::vote) {
  return dcuforge_lanes_exchange(int(kind), mask, holds, as_vote, ballot(holds)) & mask;
}

DCUFORGE_DEVICE unsigned unmasked_vote(bool holds) {
  meet(Collective::unmasked);
  return ballot(holds);
}

DCUFORGE_DEVICE bool is_unanimous(unsigned mask, bool holds) {
  const unsigned ayes = voted(mask, holds), noes = voted(mask, !holds);
  return ayes == 0 || noes == 0;
}

DCUFORGE_DEVICE void sync_lanes(unsigned mask, Collective kind = Collective::sync) {
  meet(kind, mask);
  order_lanes();
}

struct Source {
  unsigned wave_lane;
  bool is_in_range;
};

// As PTX defines `shfl`: `bounds` has the last lane in bits 0 to 4,
// and the mask of the segment in bits 8 to 12.
DCUFORGE_DEVICE Source source_of(Collective way, unsigned operand, unsigned bounds) {
  const int own = wave_lane(), step = operand & 31, segment = (bounds >> 8 & 31) | 32;
  const int first = own & segment, last = first | (bounds & 31 & ~segment);
  const bool has_whole_segment = ((bounds | segment) & 31) == 31;
  int source = own;
  bool is_in_range = false;
  switch (way) {
    case Collective::up:
      source = own - step, is_in_range = source >= last;
      break;
    case Collective::down:
      source = own + step, is_in_range = source <= last;
      break;
    case Collective::bfly:
      source = own ^ step, is_in_range = (has_whole_segment && !(step & segment)) || source <= last;
      break;
    default:
      source = first | (step & ~segment), is_in_range = has_whole_segment || source <= last;
      break;
  }
  return {unsigned(is_in_range ? source : own), is_in_range};
}

DCUFORGE_DEVICE unsigned source_within(int width, Collective way, unsigned operand) {
  const unsigned bounds = unsigned(32 - width) << 8 | (way == Collective::up ? 0 : 31);
  return source_of(way, operand, bounds).wave_lane;
}

template <class Value>
DCUFORGE_DEVICE Value shuffled(Collective way, unsigned mask, Value value, unsigned operand,
                               int width = 32) {
  return exchanged(way, mask, value, source_within(width, way, operand));
}

// The lanes of the mask whose value has the same bits. Each round settles one of the values.
template <class Value>
DCUFORGE_DEVICE unsigned lanes_matching(unsigned mask, Value value) {
  unsigned matching = 0;
  for (unsigned pending = voted(mask, true, Collective::match); pending;) {
    bool is_same = true;
    moved_by_words(value, [&](int word) {
      const unsigned first = in_own_warp(__builtin_ctz(pending));
      return is_same &= word == exchanged(Collective::match, mask, word, first);
    });
    const unsigned same = voted(mask, is_same, Collective::match);
    matching = is_same ? same : matching;
    pending &= ~same;
  }
  return matching;
}

// The lanes of the mask if all have the same value, and else none.
template <class Value>
DCUFORGE_DEVICE unsigned all_matching(unsigned mask, Value value) {
  const unsigned members = voted(mask, true, Collective::match);
  return lanes_matching(mask, value) == members ? members : 0;
}

// `combine` must not care for the order.
template <class Value, class Combine>
DCUFORGE_DEVICE Value reduced(unsigned mask, Value value, Combine combine) {
  unsigned members = voted(mask, true, Collective::reduce);
  if (members == all_lanes) {
    for (unsigned distance = 16; distance > 0; distance /= 2)
      value = combine(value, exchanged(Collective::reduce, mask, value, wave_lane() ^ distance));
    return value;
  }
  const auto of_first = [&] {
    return exchanged(Collective::reduce, mask, value, in_own_warp(__builtin_ctz(members)));
  };
  Value total = of_first();
  while (members &= members - 1) total = combine(total, of_first());
  return total;
}

}  // namespace dcuforge::layer

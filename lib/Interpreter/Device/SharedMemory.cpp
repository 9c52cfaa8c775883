//===- SharedMemory.cpp ---------------------------------------------------===//
//
// The race detector for shared memory. Each granule remembers its last write
// and the reads that have finished since, and an access must happen after those
// that it conflicts with. An asynchronous read that has not finished has no
// time yet, so it is kept in a separate list and conflicts with every write.
//
//===----------------------------------------------------------------------===//

#include "Multiprocessor.h"

#include "fa3/Support/Hopper.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::interpreter;

static constexpr int64_t kGranuleBytes = hopper::kPanelRowBytes;

void Clock::tick(size_t component) {
  times.resize(std::max(times.size(), component + 1));
  ++times[component];
}

void Clock::join(const Clock &other) {
  times.resize(std::max(times.size(), other.times.size()));
  for (auto [own, theirs] : llvm::zip(times, other.times))
    own = std::max(own, theirs);
}

InFlightDiagnostic Multiprocessor::fault(Operation *op, StringRef kind) const {
  return emitError(op->getLoc()) << kind << " (" << context << "): ";
}

size_t Multiprocessor::addComponent() {
  return numComponents++ * (peer ? hopper::kClusterSize : 1) + rank;
}

FailureOr<Multiprocessor *> Multiprocessor::reachPeer(Operation *op,
                                                      const Role &role) const {
  if (!peer)
    return op->emitOpError("needs a clustered kernel");
  if (!peer->arrival || peer->hasEnded)
    return fault(op, "out of bounds")
           << role.name << " reaches into a block that has "
           << (peer->hasEnded ? "ended" : "not set up its shared memory");
  return peer;
}

Role Multiprocessor::createRole(std::string name, const Clock &known) {
  Role role{std::move(name), addComponent(), known};
  role.clock.tick(role.component);
  return role;
}

FailureOr<Span> Multiprocessor::allocate(Operation *op, int64_t bytes) {
  Span span{static_cast<int64_t>(granules.size()) * kGranuleBytes, bytes};
  // mbarriers are modelled apart, but their space is not available to tiles.
  constexpr int64_t available =
      hopper::kSharedMemoryBytes - hopper::kBarrierBytes;
  if (bytes > available - span.begin)
    return fault(op, "out of bounds") << "a block has only " << available
                                      << " bytes of shared memory for tiles";
  granules.resize(llvm::divideCeil(span.begin + bytes, kGranuleBytes));
  memory.shape = {static_cast<int64_t>(granules.size()) * kGranuleBytes};
  memory.elements.resize(memory.shape[0]);
  memory.unwritten.resize(memory.shape[0], true);
  return span;
}

FailureOr<Span> Multiprocessor::getPart(Operation *op, Span whole, Span part,
                                        int64_t alignment) const {
  if (part.begin < 0 || part.size > whole.size ||
      part.begin > whole.size - part.size)
    return fault(op, "out of bounds")
           << part.size << " bytes at offset " << part.begin
           << " do not lie in " << whole.size;
  if ((whole.begin + part.begin) % alignment != 0 || part.size % alignment != 0)
    return fault(op, "misaligned")
           << part.size << " bytes at offset " << part.begin
           << " are not whole groups of " << alignment;
  return Span{whole.begin + part.begin, part.size};
}

MutableArrayRef<Multiprocessor::Granule>
Multiprocessor::getGranules(Span span) {
  return MutableArrayRef(granules).slice(span.begin / kGranuleBytes,
                                         span.size / kGranuleBytes);
}

static bool overlaps(const Multiprocessor::Read &read, Span span) {
  return llvm::any_of(read.spans, [&](Span other) {
    return other.begin < span.begin + span.size &&
           span.begin < other.begin + other.size;
  });
}

static LogicalResult withNote(InFlightDiagnostic error, Operation *other,
                              StringRef note) {
  error.attachNote(other->getLoc()) << note;
  return error;
}

LogicalResult Multiprocessor::write(Operation *op, const Role &role, Span span,
                                    Event done) {
  constexpr StringLiteral kind = "slot refilled while in use";
  for (const Read &read : reads)
    if (overlaps(read, span))
      return withNote(fault(op, kind)
                          << role.name << " overwrites shared memory that "
                          << read.role->name << " is still reading",
                      read.op, "the read");
  for (Granule &granule : getGranules(span)) {
    for (const Event &read : granule.reads)
      if (!read.isKnownTo(role))
        return withNote(fault(op, kind)
                            << role.name
                            << " overwrites shared memory "
                               "without waiting for the end of a read",
                        read.op, "the read");
    if (!granule.lastWrite.isKnownTo(role))
      return withNote(fault(op, kind) << role.name
                                      << " overwrites shared memory "
                                         "without waiting for an earlier write",
                      granule.lastWrite.op, "the earlier write");
    granule = {done, {}};
  }
  return success();
}

LogicalResult Multiprocessor::write(Operation *op, const Role &role,
                                    Span span) {
  return write(op, role, span,
               {op, role.component, role.clock[role.component]});
}

FailureOr<Multiprocessor::ReadHandle>
Multiprocessor::startRead(Operation *op, const Role &role,
                          ArrayRef<Span> spans) {
  for (Span span : spans) {
    for (const Granule &granule : getGranules(span)) {
      if (!granule.lastWrite.op)
        return fault(op, "read of unwritten memory")
               << role.name << " reads shared memory that nothing has written";
      if (!granule.lastWrite.isKnownTo(role))
        return withNote(fault(op, "slot read before it is full")
                            << role.name
                            << " reads shared memory without waiting "
                               "for the write to it",
                        granule.lastWrite.op, "the write");
    }
  }
  return reads.insert(reads.end(), {op, &role, llvm::to_vector(spans)});
}

void Multiprocessor::finishRead(ReadHandle read) {
  // A read counts at its end, so a slot that was released while the read was in
  // flight is still caught. It supersedes the role's earlier reads, which
  // happen before it.
  const Role &role = *read->role;
  for (Span span : read->spans) {
    for (Granule &granule : getGranules(span)) {
      llvm::erase_if(granule.reads, [&](const Event &old) {
        return old.component == role.component;
      });
      granule.reads.push_back(
          {read->op, role.component, role.clock[role.component]});
    }
  }
  reads.erase(read);
}

LogicalResult Multiprocessor::read(Operation *op, const Role &role, Span span) {
  FailureOr<ReadHandle> handle = startRead(op, role, span);
  if (succeeded(handle))
    finishRead(*handle);
  return handle;
}

LogicalResult Multiprocessor::verifyNotReading(Operation *op, const Role &role,
                                               Span span) const {
  for (const Read &read : reads)
    if (read.role == &role && overlaps(read, span))
      return withNote(fault(op, "slot refilled while in use")
                          << role.name
                          << " releases a slot that it is still reading",
                      read.op, "the read");
  return success();
}

LogicalResult Multiprocessor::verifyAtExit(ArrayRef<const Role *> roles) const {
  if (!turns.empty())
    return fault(turns.begin()->second.passer, "unbalanced named barrier")
           << "the block ends before consumer " << turns.begin()->first
           << " takes this turn";
  if (!reads.empty())
    return fault(reads.front().op, "unfinished copy")
           << "the block ends without waiting for this read of its shared "
              "memory";
  // A load that no role waited for could land after the block has ended, in the
  // shared memory of the next block.
  for (const Granule &granule : granules)
    if (llvm::none_of(roles, [&](const Role *role) {
          return granule.lastWrite.isKnownTo(*role);
        }))
      return fault(granule.lastWrite.op, "unfinished copy")
             << "the block ends without waiting for this write to its shared "
                "memory";
  return success();
}

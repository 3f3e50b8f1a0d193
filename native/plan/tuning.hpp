// The numbers that choose a side or tune a transfer, and never change a result. Limits, and the
// coefficients in cpu_model.cpp, stay with their code. Each comment starts with the origin:
//
//   Measured   seen on the host of docs/performance.md: an H100 on PCIe 5, with 16 Xeon cores
//   Estimate   a round figure for a cost, which no benchmark pins down
//   Budget     how much may be lost or spent
//   Derived    follows from the other numbers or facts named
#pragma once

#include <chrono>
#include <cstddef>

#include "device/units.hpp"

namespace offload::tuning {

using std::chrono::microseconds;
using std::chrono::milliseconds;
using std::chrono::seconds;

// Starting up.

/// Measured: creating a context, and destroying it at exit. A process cannot time it unpaid.
inline constexpr milliseconds kStartUp{550};
/// Measured: opening a GPU and compiling a first kernel, side by side, while the JVM has the cores.
inline constexpr milliseconds kUntilFirstKernel{450};
/// Budget: CUDA is started once lambdas promise to save this much. It delays the exit by half that.
inline constexpr milliseconds kWorthStarting{250};
/// Budget: so little of its promise counts towards that, if a kernel seems to trap. A start in vain
/// then costs about this share of the program's time.
inline constexpr double kCreditIfItSeemsToTrap = 1.0 / 20;
/// Estimate: one allocation of device or pinned memory, apart from touching its pages.
inline constexpr milliseconds kAllocationLatency{1};
/// Budget: a process that has sorted fewer keys than this, all told, is spared a CUDA context.
inline constexpr std::size_t kKeysWorthStarting = 1U << 16U;
/// Budget: the warm-up waits this long after a sort, to spare a program that sorts once and exits.
inline constexpr milliseconds kWarmUpGrace{100};
/// Budget: a kernel is compiled once it promises to save this much.
inline constexpr milliseconds kWorthCompiling{20};

// What Java settles without the library. java_tuning_main.cpp passes these on.

/// Estimate: before the GPU has started, a selection of fewer keys is not offered.
inline constexpr std::size_t kLeastColdSelection = 500'000'000;
/// Estimate: how much quicker than on one random array the JVM is on segments, and on any other
/// unordered shape.
inline constexpr int kColdFactorForSegments = 4;
inline constexpr int kColdFactorForRepeats = 10;
/// Estimate: beyond this many keys, a sample is cheap beside even the JVM's quickest case.
inline constexpr std::size_t kLargestInStreak = 1U << 18U;
/// Budget: once the JVM has won this many short sorts in a row, one in as many is sampled.
inline constexpr int kStreakLength = 8;
/// Estimate: with fewer keys, the JVM sorts a DeviceArray's mirror before the GPU could answer.
inline constexpr std::size_t kLeastToLeaveTheMirror = 1U << 13U;
/// Estimate: the same for a topK, in which the JVM reads each key once.
inline constexpr std::size_t kLeastTopKToLeaveTheMirror = 1U << 16U;
/// Estimate: nor is a range worth a transfer of the whole array if it is less than this part of it.
inline constexpr int kSmallestPartToSend = 64;
/// Derived: twice kLaunchAndWait. A GPU cannot beat a call that the JVM finishes sooner.
inline constexpr microseconds kQuickCall{100};
/// Budget: a site is translated once it has spent this long on the JVM.
inline constexpr milliseconds kWorthTranslating{2};
/// Derived: a process is spared the library until its calls have taken nearly kWorthStarting in
/// all.
inline constexpr milliseconds kWorthLoading = kWorthStarting * 4 / 5;
/// Estimate: a call under kWorthTranslating has less to gain, and counts for this part of its time.
inline constexpr int kShortCallDivisor = 4;
/// Budget: routing a call takes 0.1 ms until the JIT has compiled that. So a short call's decision
/// is repeated for this part of what its site has taken so far, within these bounds.
inline constexpr int kRepeatDivisor = 4;
inline constexpr milliseconds kShortestRepeat{10};
inline constexpr milliseconds kLongestRepeat{100};
/// Budget: during a back-off that the GPU's readiness may end, the library is asked this often.
inline constexpr milliseconds kAskWhileWarmingUp{10};
/// Budget: so long a call hides what it costs to share it between the JVM and a GPU.
inline constexpr milliseconds kWorthSharing{10};
/// Measured: for about this long, a cold call's speed says little of what is to come.
inline constexpr milliseconds kColdStart{25};
/// Budget: a worker of the JVM claims about this much work at a time, which no GPU can then take.
inline constexpr milliseconds kClaimTime{1};
/// Budget: a shard that meets a setback is tried again in this many parts, and those once more.
inline constexpr int kPartsAfterSetback = 8;
/// Budget: how often a running call asks whether the GPU has become ready.
inline constexpr milliseconds kPollForReadiness{2};
/// Budget: so long may a translation that has outlasted its call wait for the site's next one. It
/// keeps classes loaded meanwhile, but no object of the call.
inline constexpr seconds kWaitForNextCall{5};
/// Estimate: a call under kSmallestCandidate, but of this many indices, may be over heavy rows.
inline constexpr int kFewestRows = 32;
/// Budget: its site must first take more than one cold call does, to keep light calls untraced.
inline constexpr milliseconds kRowsWorthConsidering{100};
/// Estimate: different work can share a site, so a slow call is forgotten only at this rate.
inline constexpr double kSiteTimeDecay = 0.75;

// Sorts by a comparator, which Java routes.

/// Estimate: one of the JDK's threads sorts fewer objects within a few milliseconds.
inline constexpr std::size_t kLeastObjectsByKeys = 1U << 14U;
/// Budget: a comparator's first proof takes some tens of milliseconds. It waits until the JDK has
/// spent this long with that comparator.
inline constexpr milliseconds kWorthProving{100};
/// Derived: the JDK takes about kWorthProving for so many objects in no order.
inline constexpr std::size_t kObjectsWorthProving = 1U << 19U;
/// Estimate: the JDK mostly merges long runs if at most one in so many neighbours breaks the order.
inline constexpr int kNeighboursForEachBreak = 32;
/// Estimate: cold code or a collection may explain so many sorts by keys in a row that the JDK
/// would have won.
inline constexpr int kLossesForgiven = 2;
/// Measured: cold code is many times slower on all cores than on one, since they share its
/// counters. So one thread takes a process's first keys, while the JIT compiles that loop.
inline constexpr int kKeysTakenAlone = 1 << 19;
/// Estimate: selecting more than this part of the objects saves little over sorting them all.
inline constexpr int kLargestPartToSelect = 16;

// The side of a sort.

/// Measured: with fewer keys a CPU sort ends before a GPU could answer.
inline constexpr std::size_t kSmallestCandidate = 1000;
/// Estimate: until calibration, a slow link, few cores, and kernels still to be loaded.
inline constexpr milliseconds kUnmeasuredLatency{5};
inline constexpr Nanos kUnmeasuredPerByte{0.5};
/// Estimate: the fastest card and link. CUB sorts a few thousand keys in one launch, and needs
/// about ten for more.
inline constexpr std::size_t kMostBytesInOneLaunch = 20 * kKiB;
inline constexpr microseconds kBestLatencyOfOneLaunch{25};
inline constexpr microseconds kBestLatency{50};
inline constexpr Nanos kBestPerByte{0.04};
/// Estimate: a job's time over that of a plain sort which moves as many bytes.
inline constexpr double kCostOfPairs = 1.25;
inline constexpr double kCostOfSegmentsOrSelection = 1.6;
/// Derived: a sort in pieces crosses the link twice, the second time in small transfers.
inline constexpr double kCostInPieces = 2.5;
/// Estimate: one of those transfers.
inline constexpr microseconds kPerTransfer{10};
/// Estimate: finding a row in the Java heap and copying it twice, shared among the copy threads.
inline constexpr Nanos kPerSortedRow{50};
/// Estimate: a CPU that is slower than this, relative to the model, is taken to run cold code.
inline constexpr double kMostCpuCorrection = 6;
/// Estimate: unless it stays so for this much of its time. The JIT can need 0.3 s for a new shape.
inline constexpr seconds kLongestColdSpell{1};
/// Budget: a GPU that beats even the best-case CPU by this factor needs no measurement to prove it.
inline constexpr double kSureWin = 2.5;
/// Budget: any other leaves this many calls to the CPU, since the first may be cold.
inline constexpr std::size_t kCpuTimesNeeded = 2;
/// Budget: the losing side is tried again at a cost of at most one part in this many.
inline constexpr double kSortRetryFactor = 40;
/// Budget: a calibration is in doubt if it loses a job that the best GPU would win by this factor.
inline constexpr double kEasyWin = 4;
/// Budget: the least time between calibrations. It grows, so that a slow card is left in peace.
inline constexpr seconds kFirstCalibrationInterval{1};
inline constexpr int kCalibrationIntervalGrowth = 4;
/// Budget: memory that was refused is not asked for again for this long.
inline constexpr seconds kShortageLasts{1};
/// Budget: for this long after a GPU had no room, any other comes first.
inline constexpr seconds kCrowdedFor{10};

// Calibration.

/// Estimate: large enough to leave the caches and fill the link.
inline constexpr std::size_t kLargestCalibrated = 32 * kMiB;
/// Budget: the best of this many runs counts.
inline constexpr int kCalibrationRuns = 3;
/// Derived: over kPollWhenIdle, so that the copy threads are asleep, as real calls find them.
inline constexpr microseconds kPauseBetweenRuns{200};
/// Budget: after this long, calibration stops waiting for gaps between calls.
inline constexpr seconds kLongestWaitForGaps{3};

// The side of a lambda.

/// Estimate: the fixed cost of a call on the GPU.
inline constexpr microseconds kLaunchAndWait{50};
/// Measured: bytes for each nanosecond, on the link and by one copy thread.
inline constexpr double kLinkRate = 45;
inline constexpr double kCopyRatePerThread = 5;
/// Estimate: results are copied twice, one step after the other.
inline constexpr double kDownloadSlowness = 1.6;
/// Estimate: for one copy thread to get at an array in the Java heap, and to link it in the image.
inline constexpr Nanos kTimePerArray{300};
/// Estimate: so many surveyed objects, or bytes of new ones, take a copy thread as long.
inline constexpr std::size_t kSurveyedObjectsPerArray = 10;
inline constexpr std::size_t kResultBytesPerArray = 64;
/// Estimate: an upload of less says more of the latency than of the link.
inline constexpr std::size_t kLeastToTimeTheLink = 8 * kMiB;
/// Estimate: unless it takes this long, which no wait for a core explains.
inline constexpr milliseconds kSurelyTheLink{40};
/// Estimate: of two transfers that differ by this factor, one is mostly latency.
inline constexpr double kUnlikeTransfers = 8;
/// Estimate: one thread of any card is at least this much slower than a core.
inline constexpr double kLeastThreadSlowness = 8;
/// Budget: how much slower the JVM must be, against the best case and against a measurement.
inline constexpr double kMarginOverBestCase = 1.25;
inline constexpr double kMarginOverMeasured = 1.08;
/// Measured: a run on the JVM is often this much too slow while its code is being compiled. A
/// stencil's first was 40 times too slow.
inline constexpr double kColdSlowness = 5;
/// Estimate: that hardly shows in a run of this length.
inline constexpr milliseconds kOutlastsWarmUp{300};
/// Estimate: the JVM is still warming up if a run takes less than this share of its best.
inline constexpr double kStillFalling = 2.0 / 3;
/// Budget: the losing side is timed again at a cost of at most one part in this many.
inline constexpr double kLambdaRetryFactor = 50;
/// Budget: the share of the JVM's time that may go on looking at calls which then stay there: once
/// that is settled, while the JVM is being timed, and for any other reason.
inline constexpr double kShareForWalking = 1.0 / 200;
inline constexpr double kShareWhileMeasuring = 1.0 / 10;
inline constexpr double kShareWhileUndecided = 1.0 / 100;
/// Estimate: a site that needs more variants than this keeps changing.
inline constexpr int kUsualVariants = 4;
/// Budget: looks may also take this share of what a site's last call on the GPU has saved.
inline constexpr double kShareOfSavings = 1.0 / 10;
/// Budget: after a setback the JVM runs this many times as long as was lost, and twice that after
/// each further one.
inline constexpr double kBackOffAfterSetback = 10;
inline constexpr int kMostDoublings = 20;
/// Budget: how often one call may initialise a class or reach further code, each of which costs a
/// compilation.
inline constexpr int kMostCures = 16;
/// Estimate: a kernel that takes longer to compile may be mostly the JDK's cold code. Leaving that
/// out may cost a few more compilations.
inline constexpr seconds kWorthLeavingCodeOut{2};

// A call in shards.

/// Budget: the first shard has at most this part of a call, and each may be this much longer than
/// the last.
inline constexpr std::size_t kFirstShardDivisor = 32;
inline constexpr std::size_t kShardGrowth = 8;
/// Estimate: a kernel's time grows with its threads once they fill this part of the card.
inline constexpr std::size_t kSaturatingDivisor = 4;
/// Budget: the JVM keeps enough work to outlast a shard by this factor, unless it would need
/// kClearLead times as long for that shard.
inline constexpr double kCover = 2;
inline constexpr double kClearLead = 8;
/// Budget: a worker waits for a shard for up to this share of the time that the JVM would need.
inline constexpr double kGraceShare = 0.25;
/// Measured: beside the JVM's workers, a small shard's kernel has seemed to take up to 5 ms, and so
/// several times its share of a whole call's.
inline constexpr milliseconds kShardNoise{8};
/// Budget: the calls that may be shared to time a kernel, before the GPU tries one by itself. The
/// JVM may end each before any shard does.
inline constexpr int kMostSharedToMeasure = 2;
/// Budget: the GPU gives up a call after this many setbacks in a row.
inline constexpr int kMostSetbacksInARow = 4;
/// Budget: a launch is cancelled once it has overrun by this factor, and by this time.
inline constexpr double kOverrun = 3;
inline constexpr milliseconds kOverrunSlack{2};
/// Derived: a display card's watchdog allows two seconds or more. Shards aim at a quarter of this.
inline constexpr seconds kLongestLaunchOnDisplay{1};
/// Budget: how long a counter may stand still in a long call, where a shard can be that short.
inline constexpr milliseconds kBetweenCounts{200};
/// Budget: a cancel flag is to be seen within 50 ms. Where a call reads very many volatile fields,
/// the wait is this many times a look.
inline constexpr milliseconds kBetweenLooksAtVolatiles{5};
inline constexpr int kWaitAfterLookAtVolatiles = 10;
/// Estimate: how much slower a transfer is while the JVM's workers have all the cores.
inline constexpr double kContendedSlowness = 3;
/// Budget: the GPU joins a forced call again, after a setback, if the JVM has this much left.
inline constexpr milliseconds kWorthRejoining{200};

// The Java heap.

/// Measured: the walk's time for a reference through JNI.
inline constexpr Nanos kTimePerReference{400};
/// Measured: one thread's time in a survey, for an object that is copied and for one that is
/// shared.
inline constexpr Nanos kTimePerSurveyedObject{25};
inline constexpr Nanos kTimePerSharedObject{150};
/// Budget: a short array is sent once for each reference to it. That takes no longer than to find
/// out whether it has been met before.
inline constexpr std::size_t kMostCopiedArrayBytes = 512;
/// Derived: so a record may have a few such arrays.
inline constexpr std::size_t kMostCopiedTreeBytes = 2 * kKiB;
/// Measured: in a graph that stays on the card, a row that is looked up costs about a microsecond.
/// Where a sample shows none shared, those up to this size are copied too.
inline constexpr std::size_t kMostUnsharedRowBytes = 8 * kKiB;
/// Budget: a copied row is sent again whenever the page of its reference is written, and a table
/// shares its first and last page with other objects. Those have at most a 32nd of so many.
inline constexpr std::size_t kFewestUnsharedRows = 1U << 16U;
/// Estimate: the bytes in a nanosecond at which one thread copies a watched array to new memory.
inline constexpr double kWatchRate = 2;
/// Budget: so short a walk is never given up.
inline constexpr Nanos kWalkAlwaysAllowed = 256 * kTimePerReference;
/// Estimate: for a shorter array, a survey costs more than it saves.
inline constexpr int kLeastSurveyed = 64;
/// Derived: an array that a survey finds is cut into batches from this length on. The copies behind
/// a shorter one lie in few pieces of an upload, each of which goes through all of them.
inline constexpr int kLeastSurveyedApart = 256;
/// Derived: a power of two, few enough that a batch's arrays are ordinary young objects.
inline constexpr std::size_t kObjectsInBatch = 2048;
/// Derived: so many elements of a long array take one thread a moment. They stand for the rest
/// while a site is translated or priced, if the array is this long.
inline constexpr std::size_t kSampledElements = 2 * kObjectsInBatch;
inline constexpr std::size_t kLeastSampled = 8 * kSampledElements;
/// Derived: the rounds and pauses of Rehearsal.java last at least this long.
inline constexpr milliseconds kRehearsal{200};
/// Measured: the JVM may still be compiling the code of a survey after that. So a kernel's first
/// walks are taken to have their usual speed, and its first uploads are not timed and may take this
/// much longer.
inline constexpr int kColdWalks = 8;
inline constexpr int kColdUploads = 4;
inline constexpr milliseconds kColdUpload{150};
/// Budget: a walk that is slower than the last of its size may be an accident, and counts as at
/// most this much slower.
inline constexpr double kMostWalkGrowth = 1.25;
/// Estimate: with its upload, a surveyed object costs at least this many times its survey.
inline constexpr double kLeastCostOfSurveyed = 2;
/// Estimate: waking a thread takes about as long as surveying this many batches.
inline constexpr std::size_t kBatchesPerHelper = 2;
/// Estimate: for fewer bytes, a region copy is quicker than a critical section.
inline constexpr std::size_t kLeastInCriticalSection = 1024;
/// Estimate: streaming stores need whole cache lines, and a fence after them.
inline constexpr std::size_t kLeastStreamedRun = 4096;
/// Estimate: a thread that a critical section stalled retries its allocation well within this time.
inline constexpr milliseconds kQuietAfterCollection{500};

// Data that stays on the card.

/// Estimate: less is uploaded in about the time that it takes to prove it unchanged.
inline constexpr std::size_t kLeastKept = 128 * kKiB;
/// Budget: a copy is given up if over half of it has changed, unless that is no more than this.
inline constexpr std::size_t kAlwaysMended = 64 * kKiB;
/// Budget: one changed object costs so much of its graph's upload at first, and from then on
/// this much.
inline constexpr std::size_t kKeptWindowBytes = 64 * kKiB;
inline constexpr std::size_t kKeptSliceBytes = 4 * kKiB;
/// Estimate: waking a thread takes about as long as finding the pages of so many windows.
inline constexpr std::size_t kWindowsPerHelper = 8;
/// Estimate: scanning a gap of this size takes less than one more system call.
inline constexpr std::size_t kBridgedGapBytes = 64 * kKiB;
/// Budget: asking the watch counts as at most this long. More is spent on giving up a copy.
inline constexpr Nanos kTimePerReviewedByte{0.004};
/// Budget: once so many calls in a row have found a copy unchanged, the watch is asked while the
/// kernel runs. A change then costs that kernel's time.
inline constexpr int kReviewsBeforePresuming = 8;
/// Estimate: a stencil leaves out at most so many rows at each edge.
inline constexpr std::size_t kWidestHalo = 16;
/// Estimate: keeping a graph takes so many times as long as surveying it.
inline constexpr double kWalksToKeep = 3;
/// Budget: what keeping may lose at a site, beyond what it has gained there. Early on it is the
/// first share of the JVM's time, and later this time and the second share.
inline constexpr double kEarlyShareAtRisk = 1.0 / 4;
inline constexpr milliseconds kAlwaysAtRisk{200};
inline constexpr double kLateShareAtRisk = 1.0 / 50;
/// Budget: that time is at least so many first uploads. The very first often sets off the
/// collection that moves young data, and then costs as much as three.
inline constexpr double kFirstCostsAtRisk = 5;
/// Estimate: a copy that has served fewer calls has not repaid. The next then waits for one call,
/// and each further one this many times as long.
inline constexpr int kUsesThatRepay = 2;
inline constexpr int kPauseGrowth = 8;
inline constexpr int kLongestPause = 1 << 15;
/// Measured: about what a process's first look-ahead takes.
inline constexpr milliseconds kColdLookAhead{20};
/// Estimate: the first launches of even the shortest kernel may take this long.
inline constexpr microseconds kColdLaunch{2000};
/// Budget: copies leave this part of the GPU's memory to calls, or else this much.
inline constexpr std::size_t kPartLeftToCalls = 4;
inline constexpr std::size_t kMostLeftToCalls = 8192 * kMiB;
/// Measured: what the faults add to the host's time, when it rewrites memory that is watched.
inline constexpr Nanos kTimePerRewrittenByte{0.045};
/// Budget: the arrays that are remembered, and how often those that have died are looked for.
inline constexpr std::size_t kMostSightings = 4096;
inline constexpr milliseconds kBetweenSweeps{100};
/// Budget: how often one call may walk its objects to settle which of them stay.
inline constexpr int kMostWalksToKeep = 4;

// Results that stay on the card.

/// Budget: the time between write-backs, unless they would then take over this share of it.
inline constexpr milliseconds kBetweenWriteBacks{100};
inline constexpr double kShareForWriteBacks = 1.0 / 20;
/// Budget: the copies of one deferral; and the calls and the host's writes in its log.
inline constexpr std::size_t kMostHeld = 256;
inline constexpr std::size_t kLongestLog = 1U << 15U;
/// Budget: the log may keep alive this part of the free heap, beside the data of its first calls.
inline constexpr std::size_t kPartOfHeapRetained = 8;
inline constexpr std::size_t kCallsInFirstIteration = 2;
/// Budget: the elements that may pass between two calls. Each takes about 10 microseconds.
inline constexpr std::size_t kMostExchanged = 64;
/// Estimate: a deferral with fewer calls has ended inside its loop, and the user may want to know
/// why.
inline constexpr std::size_t kFewDeferredCalls = 8;
/// Budget: after each look-ahead that fails, twice as many calls go without one.
inline constexpr int kMostLookAheadDoublings = 8;
/// Derived: far more than the path, the next call and a write-back need. A thread that met a
/// StackOverflowError or an OutOfMemoryError would leave its path.
inline constexpr std::size_t kLeastStackToDefer = 256 * kKiB;
inline constexpr std::size_t kLeastHeapToDefer = 16 * kMiB;

// A lambda on the GPU.

/// Estimate: with more, the last launch's kernel and download are too short to matter.
inline constexpr std::size_t kMostLaunches = 16;
/// Estimate: the link is slow on smaller parts of an array.
inline constexpr std::size_t kLeastLaunchBytes = 2 * kMiB;
/// Derived: what was written is not yet known, so no more is asked for than keeps the link busy.
inline constexpr std::size_t kMostFetchesQueued = 2;
/// Estimate: up to this size, fetching all that may be written is quicker than asking what was.
inline constexpr std::size_t kFetchedUnasked = 256 * kKiB;
/// Estimate: a full chunk needs no bits, but those of this many cost less than one more transfer.
inline constexpr std::size_t kBridgedChunks = 16;
/// Budget: a thread's arena at first, and at most; and all arenas together.
inline constexpr std::size_t kFirstArenaBytes = 256;
inline constexpr std::size_t kMostArenaBytes = 4 * kMiB;
inline constexpr std::size_t kMostArenaInAll = 1024 * kMiB;

/// Budget: the room for the objects that a kernel gives to the JVM: for each element at first, at
/// least and at first in all, and at most.
inline constexpr double kFirstResultBytes = 64;
inline constexpr std::size_t kLeastResultRoom = kMiB;
inline constexpr std::size_t kMostFirstResultRoom = 64 * kMiB;
inline constexpr std::size_t kMostResultRoom = 4096 * kMiB;
/// Estimate: the JVM merges each thread's container, so a stretch has this many elements, while
/// their number is within these bounds.
inline constexpr std::size_t kUsualStretch = 32;
inline constexpr std::size_t kFewestStretches = 8192;
inline constexpr std::size_t kMostStretches = 131'072;
/// Measured: what a byte of those containers costs the host, until they are merged.
inline constexpr Nanos kTimePerContainerByte{0.12};
/// Budget: containers that take more than this for each element become fewer.
inline constexpr std::size_t kMostContainerBytes = 256;

// A pipeline that the JDK finishes.

/// Estimate: one thread's time for each element in that part, until it has been measured.
inline constexpr Nanos kTimePerFinishedElement{200};
/// Estimate: so many of its first times may be of cold code.
inline constexpr int kColdTails = 2;
/// Estimate: the heap that an element's result takes until then.
inline constexpr int kHeapBytesPerResult = 64;
/// Budget: a site whose whole pipeline was refused is split until the JVM has run this many times
/// as long as the refusal took.
inline constexpr int kBackOffAfterRefusal = 100;

/// Budget: the JVM runs a stretch again for each object that `sorted().limit()` wants of a
/// shortlist. So a call needs this many elements for each, and ties may make it no longer than
/// this.
inline constexpr int kElementsForEachWanted = 256;
inline constexpr int kMostShortlisted = 1024;
/// Estimate: where the JVM's pool takes longer for each element, a thread for each gains more than
/// making all their objects costs.
inline constexpr Nanos kSlowestShortlisted{500};

// The lanes of an inner loop.

/// Derived: fewer neighbours than this do not fill a sector of memory.
inline constexpr std::size_t kFewestLanes = 8;
/// Estimate: up to this share of its threads a card mostly waits, and work that lanes repeat costs
/// no time.
inline constexpr std::size_t kIdleShare = 4;
/// Estimate: beyond that, a lane must have this many iterations to pay for what it repeats.
inline constexpr std::size_t kIterationsForEachLane = 4;
/// Estimate: with this many times the card's threads, the last of them hardly leave it idle.
inline constexpr std::size_t kMostWaves = 16;
/// Estimate: a team's lanes all add every term, at a cycle of its multiprocessor for every ten
/// bytes. With more bytes than this in one iteration of all teams there, lone threads are as fast.
inline constexpr std::size_t kMostTermBytesPerMultiprocessor = 512;
/// Estimate: the time of a shorter loop is not worth a team's meetings.
inline constexpr std::size_t kShortestSharedLoop = 32;

// A sort on the GPU.

/// Derived: the late keys are then still enough to be copied in pieces of whole tiles.
inline constexpr std::size_t kLeastStartedEarly = 64 * kMiB;
/// Measured: sorting these takes about as long as uploading the rest.
inline constexpr std::size_t kEarlyTenths = 7;
/// Estimate: larger pieces are no faster, so the rest of a card is left to others.
inline constexpr std::size_t kEnoughForPieces = 1024 * kMiB;
/// Measured: the bytes of keys that one thread narrows in a nanosecond.
inline constexpr double kNarrowingRate = 4.5;
/// Derived: up to here, ints from the whole range lie too far apart even when sorted. It is
/// kLargestCalibrated, so the cost model counts on no gain.
inline constexpr std::size_t kMostAlwaysPlain = kLargestCalibrated;

// Transfers.

/// Derived: more threads than this cannot beat the link.
inline constexpr unsigned kMostCopyThreads = 16;
/// Estimate: smaller transfers cost the link more in overhead than they gain in promptness.
inline constexpr std::size_t kLeastUpload = 256 * kKiB;
/// Derived: the device writes slowly to lines that a core still caches, so a download's ring must
/// outlast all the cores' L2 caches together.
inline constexpr std::size_t kRingBytes = 64 * kMiB;
/// Measured: small enough to stay in a large shared cache. At half this size, uploads slow down.
inline constexpr std::size_t kUploadRingBytes = 32 * kMiB;
/// Estimate: waking a thread takes about as long as copying this much.
inline constexpr std::size_t kBytesPerHelper = 128 * kKiB;
/// Estimate: the least that is worth sharing among threads, and that is worth streaming stores.
inline constexpr std::size_t kLeastShared = 512 * kKiB;
inline constexpr std::size_t kLeastStreamed = kMiB;
/// Budget: an outlier among narrow keys widens this much of an upload.
inline constexpr std::size_t kStretchBytes = kMiB;
/// Budget: how long a helper with nothing to do polls before it sleeps: while some call waits for
/// the device, and once none does. The second bridges the gap between an upload and its download.
inline constexpr microseconds kPollWhileOpen{1000};
inline constexpr microseconds kPollWhenIdle{150};
/// Estimate: the time that a woken helper takes to start running.
inline constexpr microseconds kWakeLatency{200};

}  // namespace offload::tuning

/* The machine model's weights, but for those of a machine description. They are set by hand. */
#ifndef LOOPGP_COSTMODEL_TUNING_H
#define LOOPGP_COSTMODEL_TUNING_H

/* A core's work. */
static const double LOOP_STEP_INSTRUCTIONS = 2; /* to step and test a loop */
static const double LOOP_ENTRY_CYCLES = 8;
static const double VECTOR_LOOP_ENTRY_CYCLES = 40; /* with its remainders */
static const double BLOCK_ENTRY_CYCLES = 20;    /* more, while the first loads of held values are under way */
static const double OUTER_ITERATION_CYCLES = 3; /* of a loop that is not innermost */
static const double SKEWED_LOOP_SHARE = 0.04;   /* more for bounds and addresses that keep shifting */
static const double EDGE_CYCLES = 1.2;          /* more for an instance outside the full blocks */
static const double INTEGER_PORT_SHARE = 0.5;   /* of integer operations that take a floating-point port */
static const double WIDE_CORE_SHUFFLES = 1.5;   /* in a cycle, with four ports */
static const double PORT_CONFLICT_SHARE = 0.15; /* of a lesser limit that shows on top of the greatest */
static const double OVERHEAD_CONFLICT_SHARE = 0.5; /* of a loop's own instructions that conflict so */
static const double SPARE_REGISTERS = 3;           /* that a compiler needs for values in passing */
static const double MOVES_PER_SPILL = 2;           /* loads, and as many stores */
static const double WAITING_SHARE = 0.4; /* of the window, for instructions whose operands are not ready */
static const double LEAST_EXPOSED_CHAIN = 0.3; /* of a short loop's chain that no neighbour overlaps */
static const double COMFORTABLE_COPIES = 16;   /* of a statement that fit the decoded-instruction cache */
static const double LONG_BODY_SLOWDOWN = 0.25; /* at twice as many copies */
static const double SUNK_TEST_CYCLES = 4;      /* to test for a statement sunk into a loop */
/* For each instance of a block that such a statement breaks. */
static const double SPOILED_INSTANCE_CYCLES = 3;

/* The compiler. */
static const double COMPILER_ALIAS_TESTS = 20; /* pairs of accesses beyond which gcc does not vectorize */
static const double VECTOR_COST_LIMIT = 0.9;   /* of the scalar cycles, below which lanes are used */
/* Of the cycles left once it unrolls a callee's short loops. */
static const double UNROLLED_CALLEE_SHARE = 0.08;

/* Memory. */
static const double MISSES_IN_FLIGHT = 7;   /* where no prefetcher helps */
static const double PREFETCH_STREAMS = 24;  /* interleaved ones that a prefetcher follows */
static const double FIRST_TLB_ENTRIES = 64; /* about the same in all of today's cores */
static const double FIRST_TLB_MISS_CYCLES = 4;
static const double PAGE_WALK_CYCLES = 22;
static const double CYCLES_PER_FRESH_BYTE = 0.8; /* that the system maps and clears */
static const double WRITE_BACK_FACTOR = 1.4;     /* on the bytes of what is written */
static const double SHARED_CACHE_SHARE = 0.3;    /* that other cores and programs leave */
static const double OUTER_CACHE_SHARE =
    0.7; /* of a private cache beyond the first, where pages fall unevenly */
static const double LAST_HIT_CAPACITY = 1.3;   /* the footprint, over a cache's size, at which hits end */
static const double FADING_CAPACITY = 0.7;     /* the range below that, over which they fade */
static const double UNKNOWN_EXTENT = 65536;    /* elements that an index of unknown range picks from */
static const double UNKNOWN_INDEX_SPREAD = 8;  /* elements between the picks of such an index */
static const double UNKNOWN_SWEEP = 8;         /* picks of one instance that has a loop */
static const double ROW_DISTANCE_BYTES = 8008; /* between rows behind a table of pointers */
/* Of the lesser of work and traffic that shows on top of the greater. */
static const double UNHIDDEN_SHARE = 0.45;

/* Threads. */
static const double EFFICIENCY = 0.94;
static const double WAKING_FORKS = 8;   /* to wake sleeping workers */
static const double CHUNK_CYCLES = 150; /* for the lock of a dynamic schedule */
static const double CHUNK_TARGET_CYCLES = 20000;
static const double CHUNK_TARGET_BYTES = 512;
static const double LARGEST_CHUNK = 1024; /* iterations */
static const double SHARES_PER_CORE = 4;  /* with fewer, loops are collapsed or chunks made smaller */
static const double UNEVEN_ITERATION_CYCLES = 1000; /* from which a statement's own loop makes work uneven */
static const double IDLE_CHUNK_SHARE = 0.6;         /* of a chunk that the other threads wait at the end */
static const double IDLE_ROUND_SHARE = 0.5;         /* of a round that they wait at a wave's end */
static const double FALSE_SHARING_FACTOR = 0.5;     /* the slowdown where each share is one line wide */
static const double MOST_FALSE_SHARING = 3;
static const double REDUCTION_CYCLES = 20;   /* to merge one thread's element */
static const double STATIC_MIGRATION = 0.05; /* of the data that changes cores between entries */
static const double DYNAMIC_MIGRATION = 0.5;
static const double WAVEFRONT_MIGRATION = 0.4;
/* The work, in barriers, below which threads are not tried. */
static const double LEAST_THREADED_BARRIERS = 2;

/* The least work for a fast path. */
static const double SERIAL_THRESHOLD_INSTANCES = 2000; /* below which new loops only add overhead */
static const double WORTHWHILE = 12;                   /* times the price of starting threads */
static const double HELD_TEAM_MEETING = 0.5;           /* that price, in barriers, for a loop entered often */
static const double FIRST_TEAM_FORKS = 200;   /* to repay a program's first team, which creates the threads */
static const double BUFFER_CYCLES = 3e5;      /* to repay the page faults of new buffers */
static const double SKEWED_TILE_CYCLES = 5e6; /* to repay the short loops at the borders of skewed tiles */
/* Of the estimated work, so that the estimated sizes pass. */
static const double LARGEST_THRESHOLD_SHARE = 0.5;

#endif

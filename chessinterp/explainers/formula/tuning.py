P = dict(term=0.002, word=0.0005, screened=80, concepts=12, nb=8, wide=False, rows=5000, edits=200, ew=0.1,
 effect=0.8, feffect=0.3, prow=10000, srange=(2.,60.), temps=(0.6,0.6,0.25,0.1,0.1), ptemps=(0.6,0.6,0.25,0.1,0.1,0.1), aided=2, react=2,
 fwiden=[None,(2,3),(1,3),(0,3),(-1,3),(1,1)], pwiden=[(1,1),(2,2),(3,3)], rivals=0.3, tail=0.15, edstep=0.4, efstep=0.3,rankedit=0)
